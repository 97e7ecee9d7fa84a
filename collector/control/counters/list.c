/* `hwprofile list`. */
#include "config.h"

#include <inttypes.h>

#include "collector/control/counters/check.h"
#include "collector/control/counters/names.h"
#include "collector/control/counters/pfm.h"
#include "collector/control/counters/pmu.h"

enum {
	NAME_WIDTH = 30,
	INTERVAL_WIDTH = 9,
};

static bool is_available(const char *name)
{
	AUTO(error_destroy) struct error *err = counters_obstacle(name);

	return !err;
}

static void list_known(bool software, struct reply *reply)
{
	reply_say(reply, "%-*s %*s", NAME_WIDTH + 2,
		  software ? "Software counters" : "Hardware counters", INTERVAL_WIDTH, "Interval");
	for (const struct known_counter *known = known_counters; known->name; known++) {
		if ((known->type == PERF_TYPE_SOFTWARE) != software)
			continue;

		const bool is_there = is_available(known->name);
		AUTO_FREE char *precise = xasprintf("+%s", known->name);
		AUTO_FREE char *names = xasprintf("%s%s%s", known->name, known->synonym ? ", " : "",
						  known->synonym ?: "");
		if (is_there || software)
			reply_say(reply, "  %-*s %*" PRIu64 "  %s%s", NAME_WIDTH, names,
				  INTERVAL_WIDTH, known->interval, known->title,
				  !is_there		  ? " (denied)"
				  : is_available(precise) ? " (takes +)"
							  : "");
	}
}

static void list_kernels(void *reply, const char *name)
{
	if (!known_counter_named(name) && is_available(name))
		reply_say(reply, "  %s", name);
}

static void list_models(void *reply, const char *name, const char *masks)
{
	reply_say(reply, "  %s%s%s", name, *masks ? ": " : "", masks);
}

static void list_hardware(bool all, struct reply *reply)
{
	list_known(false, reply);
	pmu_list(PMU_FOLDER, CORE_PMU, list_kernels, reply);
	if (pfm_absence()) {
		reply_say(reply, "This CPU's other events need raw codes: %s.", pfm_absence());
	} else if (all) {
		reply_say(reply, "Events of this CPU, with their masks: write EVENT or EVENT:MASK");
		pfm_list(list_models, reply);
	} else {
		reply_say(reply, "For this CPU's other events: `dwell collect -h all`.");
	}
}

void counters_list(bool all, struct reply *reply)
{
	AUTO(error_destroy) struct error *denial = counters_obstacle("page-faults");
	AUTO(error_destroy) struct error *kernel = counters_obstacle("page-faults:k");

	if (denial) {
		reply_say(reply, "No counters: %s.", denial->message);
		return;
	}
	if (is_available(COUNTER_CYCLES))
		list_hardware(all, reply);
	else
		reply_say(reply,
			  "This machine has no hardware counters, as is usual in a virtual one.");
	list_known(true, reply);
	if (kernel)
		reply_say(reply, "Only user mode is counted, since %s.", kernel->message);
	reply_say(reply,
		  "A counter is [+]NAME[:u|:k][,on|hi|lo|INTERVAL]; join several with commas.");
}
