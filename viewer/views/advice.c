/* What to look at next: faults of the program, where the time is, and flaws of the data. */
#include "config.h"

#include <inttypes.h>

#include "collector/base/clock.h"
#include "collector/base/text.h"
#include "viewer/listing/shorten.h"
#include "viewer/views/briefing.h"
#include "viewer/views/heap_quality.h"
#include "viewer/views/quality.h"

enum {
	FEW_SAMPLES = 100,
	NAME_WIDTH = 32,
	DOMINANT_PERCENT = 15,
};

#define LEAST_NOTED_NS (20 * NS_PER_MS)

PRINTF_LIKE(3, 4)
static void advise(struct briefing *briefing, struct brief brief, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	AUTO_FREE char *text = xvasprintf(format, args);
	va_end(args);
	brief.text = table_text(&briefing->table, "%s", text);
	vector_push(&briefing->briefs[TOPIC_ADVICE], brief);
}

/* Only all is 100. */
static unsigned percent(uint64_t part, uint64_t whole)
{
	const unsigned rounded = whole ? (unsigned)(100 * (double)part / (double)whole + 0.5) : 0;

	return MIN(rounded, part < whole ? 99 : 100);
}

static void advise_on_heap(const struct model *model, struct briefing *briefing)
{
	const uint64_t errors = briefing_total(model, "heaperrorcnt");
	const uint64_t leaks = briefing_total(model, "heapleakcnt");
	bool is_unfinished = false;

	vector_for_each (experiment, &model->session->experiments)
		is_unfinished |= heap_why_unfinished(*experiment) != NULL;
	if (errors)
		advise(briefing,
		       (struct brief){
			       .is_alarm = true, .view = "heaperrors", .metric = "heaperrorcnt" },
		       "%" PRIu64 " heap error%s: double or bad frees, or failed allocations",
		       errors, errors == 1 ? "" : "s");
	if (leaks)
		advise(briefing,
		       (struct brief){ .is_alarm = !is_unfinished,
				       .view = "leaks",
				       .metric = "heapleakbytes" },
		       "%s in %" PRIu64 " block%s %s",
		       briefing_amount(briefing, UNIT_BYTES,
				       briefing_total(model, "heapleakbytes")),
		       leaks, leaks == 1 ? "" : "s",
		       is_unfinished ? "not freed so far: see who allocated"
				     : "leaked: see from where");
}

static void advise_on_faults(const struct model *model, struct briefing *briefing)
{
	const uint64_t invalid =
		briefing_total(model, "fpeinvalid") + briefing_total(model, "fpedivbyzero");

	vector_for_each (experiment, &model->session->experiments)
		if (!(*experiment)->is_descendant && (*experiment)->ending.signal)
			advise(briefing, (struct brief){ .is_alarm = true, .view = "timeline" },
			       "A signal ended the program (%s): see its last moments",
			       strsignal((int)(*experiment)->ending.signal));
	if (briefing_total(model, "raccess"))
		advise(briefing,
		       (struct brief){
			       .is_alarm = true, .view = "dual-source", .metric = "raccess" },
		       "Threads race for data: see both accesses");
	if (briefing_total(model, "deadlocks"))
		advise(briefing,
		       (struct brief){
			       .is_alarm = true, .view = "deadlocks", .metric = "deadlocks" },
		       "Threads deadlock, or could: see on which locks");
	advise_on_heap(model, briefing);
	if (invalid)
		advise(briefing, (struct brief){ .is_alarm = true, .view = "fpe", .metric = "fpe" },
		       "Invalid floating-point operations and divisions by zero: %" PRIu64,
		       invalid);
}

static void advise_on_names(struct model *model, size_t metric, struct briefing *briefing)
{
	const struct function_value *values = model_values(model, metric);
	uint64_t nameless = 0;

	for (function_id id = TOTAL_FUNCTION + 1; model->labels[id]; id++) {
		const struct function *function = symbols_function(model->session->symbols, id);

		if (function->is_stripped ||
		    text_equal(function->name, artificial_names[ARTIFICIAL_UNKNOWN]))
			nameless += values[id].exclusive;
	}
	const unsigned share = percent(nameless, model->profile->totals[metric]);
	if (share >= 10)
		advise(briefing, (struct brief){ .view = "objects" },
		       "%u%% is in code without names: install its debug symbols", share);
}

static void advise_on_data(const struct model *model, struct briefing *briefing)
{
	uint64_t samples = 0, truncated = 0, lost = 0;

	vector_for_each (experiment, &model->session->experiments) {
		samples += (*experiment)->quality[QUALITY_SAMPLES];
		truncated += (*experiment)->quality[QUALITY_TRUNCATED];
		lost += (*experiment)->quality[QUALITY_LOST];
	}
	if (lost)
		advise(briefing, (struct brief){ .is_alarm = true, .view = "header" },
		       "Events were lost (%" PRIu64 "), so the sums may be too low", lost);
	if (percent(truncated, samples) >= 1)
		advise(briefing, (struct brief){ .is_alarm = true, .view = "calltree" },
		       "%u%% of the stacks are truncated, so outer callers are given too little",
		       percent(truncated, samples));
	if (samples && samples < FEW_SAMPLES)
		advise(briefing, (struct brief){ .view = "header" },
		       "Shares are rough with %" PRIu64
		       " sample%s: record for longer, or with -p hi",
		       samples, samples == 1 ? "" : "s");
}

/* Here only the metric that gives the order is in view, whatever other columns there are. */
static char *waiting_note(const struct model *model)
{
	struct model narrowed = *model;

	if (!model->measures.count)
		return NULL;
	struct measure sort = *model_sort_measure(model);
	narrowed.measures = (measure_list){ &sort, 1, 1 };
	return quality_waiting_note(&narrowed);
}

static void advise_on_states(const struct model *model, struct briefing *briefing)
{
	static const struct {
		const char *metric, *whole;
		unsigned least; /* percent */
		const char *traced, *view, *text, *option;
	} rules[] = {
		{ "lock", "total", 10, "sync", "locks",
		  "thread time is in locks, or idle on conditions", "-s on" },
		{ "iowait", "total", 10, "ioreadcnt", "ioactivity",
		  "thread time is in waits for I/O", "-i on" },
		{ "system", "totalcpu", 30, "syscalls", "syscalls", "CPU time is in the kernel",
		  NULL },
		{ "datapfault", "total", 10, "faults", "faults", "thread time is in page faults",
		  NULL },
		{ "wait", "total", 20, "", NULL, "thread time is spent waiting for a free CPU",
		  NULL },
	};
	AUTO_FREE char *waiting = waiting_note(model);

	/* A busy machine is not the program's doing, and has a line of its own. */
	if (waiting && percent(briefing_total(model, "wait"), briefing_total(model, "total")) < 33)
		advise(briefing, (struct brief){ .view = "calltree", .metric = WAITING_METRIC },
		       "%s: see where", waiting);
	for (size_t i = 0; i < ARRAY_SIZE(rules); i++) {
		const uint64_t value = briefing_total(model, rules[i].metric);
		const unsigned share = percent(value, briefing_total(model, rules[i].whole));
		const bool is_traced = session_find_metric(model->session, rules[i].traced) >= 0;
		const char *option = is_traced ? NULL : rules[i].option;

		if (share >= rules[i].least && value >= LEAST_NOTED_NS)
			advise(briefing,
			       (struct brief){ .view = is_traced ? rules[i].view : "functions",
					       .metric = rules[i].metric },
			       "%u%% of %s%s%s", share, rules[i].text,
			       option ? ": trace with " : "", option ?: "");
	}
}

static void advise_on_hottest(struct model *model, size_t metric, struct briefing *briefing)
{
	const struct brief *hottest = briefing->briefs[TOPIC_HOTTEST].items;
	const unsigned share = percent(model_values(model, metric)[hottest->function].exclusive,
				       model->profile->totals[metric]);
	AUTO_FREE char *name = name_shorten(hottest->text, NAME_WIDTH, "..");
	const bool has_source = symbols_definition(model->session->symbols, hottest->function).file;

	/* A few ticks, or time that no function has, are not worth a look beside other advice. */
	if (briefing->briefs[TOPIC_ADVICE].count &&
	    (!symbols_function(model->session->symbols, hottest->function)->object_path ||
	     (model->session->metrics.items[metric].unit == UNIT_NANOSECONDS &&
	      model->profile->totals[metric] < LEAST_NOTED_NS)))
		return;
	if (share >= DOMINANT_PERCENT)
		advise(briefing,
		       (struct brief){ .function = hottest->function,
				       .view = has_source ? "source" : "callers-callees" },
		       "%s alone has %u%%: see %s", name, share,
		       has_source ? "its hot lines" : "who calls it");
	else
		advise(briefing, (struct brief){ .view = "flame" },
		       "No function stands out: the flame graph shows what the parts add up to");
}

void briefing_advise(struct model *model, struct briefing *briefing)
{
	briefing->titles[TOPIC_ADVICE] = "Look at next";
	advise_on_faults(model, briefing);
	advise_on_states(model, briefing);
	if (briefing->briefs[TOPIC_HOTTEST].count) {
		advise_on_hottest(model, model_sort_measure(model)->metric, briefing);
		advise_on_names(model, model_sort_measure(model)->metric, briefing);
	}
	advise_on_data(model, briefing);
	if (!briefing->briefs[TOPIC_ADVICE].count)
		advise(briefing, (struct brief){ .view = "header" },
		       "No event has the chosen metric: see what was recorded");
}
