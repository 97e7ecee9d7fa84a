/* The reports of race and deadlock detection. */
#include "config.h"

#include <strings.h>

#include "collector/base/text.h"
#include "viewer/analysis/deadlocks.h"
#include "viewer/analysis/races.h"
#include "viewer/print/commands.h"
#include "viewer/views/deadlocks.h"
#include "viewer/views/races.h"

static struct error *run_report(struct printer *printer, const struct call *call, const char *noun)
{
	const char *word = call->words[0];
	uint64_t id = 0;

	if (word && strcasecmp(word, "all") != 0 && (!text_to_unsigned(word, SIZE_MAX, &id) || !id))
		return error_new("there is no %s %s; give 'all' or an id from `%ss`", noun, word,
				 noun);
	return printer_view(printer, call->command->view,
			    &(struct view_request){ .limit = printer->limit, .entry = id });
}

static struct error *run_races(struct printer *printer, const struct call *call)
{
	return races_were_sought(printer->model->session)
		       ? run_report(printer, call, "race")
		       : command_say_absent(printer, "race detection");
}

static struct error *run_deadlocks(struct printer *printer, const struct call *call)
{
	return deadlocks_were_sought(printer->model->session)
		       ? run_report(printer, call, "deadlock")
		       : command_say_absent(printer, "deadlock detection");
}

static const struct command commands[] = {
	{ "races", "", "the variable and the two accesses of each data race",
	  .view = &race_list_view, .run = run_races },
	{ "rdetail", "[ID|all]", "the same with both stacks", ARGUMENT_EXPERIMENT,
	  .view = &race_detail_view, .run = run_races },
	{ "rsummary", "[ID|all]", "the older name of rdetail", ARGUMENT_EXPERIMENT,
	  .view = &race_detail_view, .run = run_races },
	{ "deadlocks", "", "the lock that each thread of a deadlock holds, and the one it wants",
	  .view = &deadlock_list_view, .run = run_deadlocks },
	{ "ddetail", "[ID|all]", "the same with both stacks", ARGUMENT_EXPERIMENT,
	  .view = &deadlock_detail_view, .run = run_deadlocks },
	{ "dsummary", "[ID|all]", "the older name of ddetail", ARGUMENT_EXPERIMENT,
	  .view = &deadlock_detail_view, .run = run_deadlocks },
};

const struct command_topic threads_topic = COMMAND_TOPIC("Races and deadlocks", commands);
