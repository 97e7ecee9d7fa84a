#include "config.h"

#include "viewer/views/briefing.h"

#include <inttypes.h>

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "viewer/views/branches.h"
#include "viewer/views/plain_rows.h"

enum {
	LISTED_RUNS = 3,
	LISTED_FUNCTIONS = 20,
	LISTED_WARNINGS = 8,
	MOST_EXACT_BYTES = 99999,
};

uint64_t briefing_total(const struct model *model, const char *metric)
{
	const int index = session_find_metric(model->session, metric);

	return index < 0 ? 0 : model->profile->totals[index];
}

const char *briefing_amount(struct briefing *briefing, enum unit unit, uint64_t value)
{
	const struct cell cell = cell_of_unit(unit, value);
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };

	if (unit == UNIT_BYTES && value > MOST_EXACT_BYTES) {
		const int power = (63 - __builtin_clzll(value)) / 10;

		return table_text(&briefing->table, "%.1f %ciB",
				  (double)value / (double)(UINT64_C(1) << 10 * power),
				  " KMGTPE"[power]);
	}
	plain_value(&cell, &text);
	return table_text(&briefing->table, "%s", buffer_string(&text));
}

static void describe_ending(const struct experiment *experiment, struct buffer *out)
{
	const struct ending *ending = &experiment->ending;

	if (experiment->state == EXPERIMENT_LIVE)
		buffer_append_string(out, " so far");
	if (experiment->threads.count)
		buffer_printf(out, ", %zu thread%s", experiment->threads.count,
			      experiment->threads.count == 1 ? "" : "s");
	if (ending->signal)
		buffer_printf(out, ", ended by signal %" PRIu64, ending->signal);
	else if (ending->has_exit_code)
		buffer_printf(out, ", exit code %" PRIu64, ending->exit_code);
}

static void add_run(struct briefing *briefing, const struct experiment *experiment)
{
	AUTO_DEINIT(buffer_deinit) struct buffer command = { 0 }, facts = { 0 };
	const struct run *run = &experiment->run;

	vector_for_each (argument, &run->arguments) {
		if (command.size)
			buffer_append_byte(&command, ' ');
		text_append_shell_word(&command, command.size ? *argument : path_base(*argument));
	}
	if (experiment->last_time > run->start_time)
		buffer_append_string(&facts,
				     briefing_amount(briefing, UNIT_NANOSECONDS,
						     experiment->last_time - run->start_time));
	if (facts.size)
		describe_ending(experiment, &facts);
	vector_push(
		&briefing->briefs[TOPIC_RUN],
		(struct brief){ .text = table_text(&briefing->table, "%s",
						   command.size ? buffer_string(&command)
								: experiment->path),
				.amount = table_text(&briefing->table, "%s", buffer_string(&facts)),
				.view = "header" });
}

static void add_runs(const struct session *session, struct briefing *briefing)
{
	vector_for_each (experiment, &session->experiments)
		if (!(*experiment)->is_descendant &&
		    briefing->briefs[TOPIC_RUN].count < LISTED_RUNS)
			add_run(briefing, *experiment);

	const size_t others = session->experiments.count - briefing->briefs[TOPIC_RUN].count;
	if (others)
		vector_push(&briefing->briefs[TOPIC_RUN],
			    (struct brief){ table_text(&briefing->table, "and %zu more process%s",
						       others, others == 1 ? "" : "es"),
					    .view = "experiment_list" });
}

static void add_states(const struct model *model, struct briefing *briefing)
{
	static const char *const states[][2] = {
		{ "user", "User CPU" },
		{ "system", "System CPU" },
		{ "wait", "Waiting for CPU" },
		{ "lock", "Locks" },
		{ "sleep", "Sleep" },
		{ "iowait", "I/O wait" },
		{ "textpfault", "Text faults" },
		{ "datapfault", "Data faults" },
	};
	const uint64_t whole = briefing_total(model, "total");

	briefing->titles[TOPIC_STATES] =
		table_text(&briefing->table, "Where the time went: %s in all threads",
			   briefing_amount(briefing, UNIT_NANOSECONDS, whole));
	for (size_t i = 0; whole && i < ARRAY_SIZE(states); i++) {
		const uint64_t value = briefing_total(model, states[i][0]);

		if (value)
			vector_push(&briefing->briefs[TOPIC_STATES],
				    (struct brief){ .text = states[i][1],
						    .amount = briefing_amount(
							    briefing, UNIT_NANOSECONDS, value),
						    .share = (double)value / (double)whole,
						    .view = "functions",
						    .metric = states[i][0] });
	}
}

static struct brief brief_of(struct model *model, struct briefing *briefing, function_id function,
			     uint64_t value, const char *view)
{
	const size_t metric = model_sort_measure(model)->metric;

	return (struct brief){
		.text = table_text(&briefing->table, "%s", model->labels[function]),
		.amount = briefing_amount(briefing, model->session->metrics.items[metric].unit,
					  value),
		.share = (double)value / (double)model->profile->totals[metric],
		.function = function,
		.view = view,
	};
}

static int compare_heavier(const void *left, const void *right)
{
	const struct ranked *a = left, *b = right;

	return COMPARE(b->value, a->value) ?: COMPARE(a->function, b->function);
}

static void add_hottest(struct model *model, size_t metric, struct briefing *briefing)
{
	const struct function_value *values = model_values(model, metric);
	ranking entries = { 0 };

	briefing->titles[TOPIC_HOTTEST] =
		table_text(&briefing->table, "Hottest functions: exclusive %s",
			   model->session->metrics.items[metric].title);
	for (function_id id = TOTAL_FUNCTION + 1; model->labels[id]; id++)
		if (values[id].exclusive)
			vector_push(&entries, (struct ranked){ values[id].exclusive, 0, id, 0 });
	vector_sort(&entries, compare_heavier);
	entries.count = MIN(entries.count, LISTED_FUNCTIONS);
	vector_for_each (entry, &entries)
		vector_push(&briefing->briefs[TOPIC_HOTTEST],
			    brief_of(model, briefing, entry->function, entry->value,
				     "callers-callees"));
	vector_deinit(&entries);
}

static bool is_start_up(const struct function *function)
{
	static const char *const starts[] = {
		"__libc_start_",
		"libc_start_main",
		"__clone",
		"__GI___clone",
		"start_thread",
		"thread_start",
		"execute_native_thread_routine",
	};
	static const char *const names[] = { "_start", "clone", "clone3", "start",
					     "_dl_start_user" };

	for (size_t i = 0; i < ARRAY_SIZE(starts); i++)
		if (text_starts_with(function->name, starts[i]))
			return true;
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (text_equal(function->name, names[i]))
			return true;
	return function->is_stripped &&
	       text_starts_with(path_base(function->object_path), "libc.so");
}

/* @path goes from the leaf out. Returns its length without the frames that start a thread. */
static size_t without_start_up(const struct model *model, const struct branches *tree,
			       const branch_id *path, size_t length)
{
	for (size_t i = length; i-- > 1;) {
		const struct function *function = symbols_function(
			model->session->symbols, tree->list.items[path[i]].function);
		/* A stripped program's entry point has no name. */
		const bool is_entry = function->is_stripped && i + 1 == length;

		if (!is_entry && !is_start_up(function))
			return i + 1;
	}
	return MIN(length, 1);
}

static void add_path(struct model *model, struct briefing *briefing)
{
	AUTO_DEINIT(branches_deinit) struct branches tree = { 0 };
	VECTOR(branch_id) path = { 0 };

	briefing->titles[TOPIC_PATH] = "Hot path, with callees";
	branches_init(&tree, model, (struct tree_form){ .folds_recursion = true });
	for (branch_id id = branches_hot_end(&tree, ROOT_BRANCH); id;
	     id = tree.list.items[id].parent)
		vector_push(&path, id);
	for (size_t i = without_start_up(model, &tree, path.items, path.count); i--;) {
		const struct branch *branch = &tree.list.items[path.items[i]];
		struct brief brief = brief_of(model, briefing, branch->function,
					      branches_value(&tree, path.items[i]), "calltree");

		brief.is_recursive = branch->is_recursive;
		if (branch->is_recursive)
			briefing->titles[TOPIC_PATH] = "Hot path, with callees; recursion folded";
		vector_push(&briefing->briefs[TOPIC_PATH], brief);
	}
	vector_deinit(&path);
}

static const struct tracing {
	const char *label, *view;
	const char *parts[5][2]; /* a metric, and the words after its total */
} tracings[] = {
	{ "Heap",
	  "allocs",
	  { { "heapalloccnt", "allocations" },
	    { "heapallocbytes", "in all" },
	    { "heapleakbytes", "not freed" },
	    { "heaperrorcnt", "errors" } } },
	{ "Locks", "locks", { { "syncn", "waits" }, { "sync", "in all" } } },
	{ "I/O",
	  "ioactivity",
	  { { "ioreadbytes", "read" },
	    { "iowritebytes", "written" },
	    { "ioothercnt", "other calls" },
	    { "ioerrorcnt", "errors" } } },
	{ "Syscalls",
	  "syscalls",
	  { { "syscalls", "calls" }, { "syscalltime", "in all" }, { "syscallerrors", "failed" } } },
	{ "Faults", "faults", { { "faults", "page faults" }, { "majfaults", "major" } } },
	{ "MPI",
	  "mpi_functions",
	  { { "mpicalls", "calls" }, { "mpitime", "in all" }, { "mpibytessent", "sent" } } },
	{ "OpenMP",
	  "OMP_preg",
	  { { "ompwork", "of work" }, { "ompwait", "of waiting" }, { "ompovhd", "of overhead" } } },
	{ "FPE", "fpe", { { "fpe", "floating-point exceptions" } } },
};

static void add_tracing(const struct model *model, const struct tracing *tracing,
			struct briefing *briefing)
{
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };

	for (size_t i = 0; tracing->parts[i][0]; i++) {
		const int metric = session_find_metric(model->session, tracing->parts[i][0]);
		const uint64_t total = briefing_total(model, tracing->parts[i][0]);
		const char *words = tracing->parts[i][1];

		if (metric < 0 && !i)
			return;
		if (total)
			buffer_printf(
				&text, "%s%s %.*s", text.size ? ", " : "",
				briefing_amount(briefing,
						model->session->metrics.items[metric].unit, total),
				(int)strlen(words) - (total == 1 && text_ends_with(words, "s")),
				words);
	}
	vector_push(&briefing->briefs[TOPIC_TRACING],
		    (struct brief){ table_text(&briefing->table, "%s",
					       text.size ? buffer_string(&text) : "none"),
				    tracing->label, .view = tracing->view,
				    .metric = tracing->parts[0][0] });
}

static void add_warning(struct briefing *briefing, const char *text, const char *view,
			size_t *left_out)
{
	const char *printable = table_text(&briefing->table, "%s", text);

	vector_for_each (brief, &briefing->briefs[TOPIC_DATA])
		if (text_equal(brief->text, printable))
			return;
	if (briefing->briefs[TOPIC_DATA].count == LISTED_WARNINGS)
		++*left_out;
	else
		vector_push(&briefing->briefs[TOPIC_DATA],
			    (struct brief){ printable, .is_alarm = true, .view = view });
}

static void add_warnings(const struct session *session, struct briefing *briefing)
{
	size_t left_out = 0;

	briefing->titles[TOPIC_DATA] = "Warnings";
	vector_for_each (experiment, &session->experiments) {
		vector_for_each (problem, &(*experiment)->problems)
			add_warning(briefing, *problem, "header", &left_out);
		vector_for_each (message, &(*experiment)->messages)
			if (message->severity != SEVERITY_NOTE)
				add_warning(briefing, message->text, "header", &left_out);
	}
	vector_for_each (warning, symbols_warnings(session->symbols))
		add_warning(briefing, *warning, "objects", &left_out);
	if (left_out)
		vector_push(&briefing->briefs[TOPIC_DATA],
			    (struct brief){ table_text(&briefing->table, "and %zu more", left_out),
					    .view = "header" });
}

static void write_table(struct briefing *briefing)
{
	struct table *table = &briefing->table;

	table->style = TABLE_FIELDS;
	for (enum topic topic = 0; topic < TOPIC_COUNT; topic++) {
		if (briefing->briefs[topic].count)
			table_add_section(table, briefing->titles[topic]);
		vector_for_each (brief, &briefing->briefs[topic]) {
			const char *text = brief->text;

			if (brief->share > 0)
				text = table_text(table, "%12s %6.2f%%  %s", brief->amount,
						  100 * brief->share, text);
			else if (brief->label || brief->amount)
				text = table_text(table, "%s: %s", brief->label ?: text,
						  brief->amount ?: text);
			table_add_field(table, table_text(table, "  %s", text), (struct cell){ 0 });
		}
	}
}

void briefing_make(struct model *model, struct briefing *briefing)
{
	const struct measure *sort = model_sort_measure(model);

	briefing_deinit(briefing);
	briefing->titles[TOPIC_RUN] = "What was run";
	briefing->titles[TOPIC_TRACING] = "Tracing";
	add_runs(model->session, briefing);
	add_states(model, briefing);
	if (sort && model->profile->totals[sort->metric]) {
		add_hottest(model, sort->metric, briefing);
		add_path(model, briefing);
	}
	for (size_t i = 0; i < ARRAY_SIZE(tracings); i++)
		add_tracing(model, &tracings[i], briefing);
	add_warnings(model->session, briefing);
	briefing_advise(model, briefing);
	write_table(briefing);
}

void briefing_deinit(struct briefing *briefing)
{
	for (enum topic topic = 0; topic < TOPIC_COUNT; topic++)
		vector_deinit(&briefing->briefs[topic]);
	table_deinit(&briefing->table);
}
