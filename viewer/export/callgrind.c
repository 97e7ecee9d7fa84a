/* Callgrind's format, for KCachegrind and callgrind_annotate. */
#include "config.h"

#include <inttypes.h>

#include "collector/base/text.h"
#include "viewer/export/job.h"

/* What one place in a function costs itself, or through its calls of one function. */
struct cost {
	function_id function;
	function_id callee; /* TOTAL_FUNCTION for the place itself */
	struct source_line source;
	size_t values; /* where they start, one for each metric */
};

struct callgrind {
	FILE *out;
	struct profile *profile;
	struct symbols *symbols;
	metric_list metrics;
	VECTOR(struct cost) costs;
	VECTOR(uint64_t) values;
	struct map places; /* an index of costs plus one, by location and callee */
	char **labels;
	struct map objects, files, functions; /* ids, by the address of the name */
};

static void add_cost(struct callgrind *state, node_id place, function_id callee, node_id measured)
{
	const struct node *node = &state->profile->nodes.items[place];
	struct map_entry *entry =
		map_insert(&state->places, (uint64_t)node->location << 32 | callee);

	if (!entry->value) {
		vector_push(&state->costs,
			    (struct cost){ node->function, callee,
					   symbols_location(state->symbols, node->location)->source,
					   state->values.count });
		vector_extend(&state->values, state->values.count + state->metrics.count);
		entry->value = state->costs.count;
	}
	uint64_t *sum = &state->values.items[state->costs.items[entry->value - 1].values];
	vector_for_each (metric, &state->metrics)
		*sum++ += callee ? profile_inclusive(state->profile, *metric)[measured]
				 : state->profile->exclusive[*metric][measured];
}

/* Readers take a function's inclusive cost from the calls to it, so only the outermost counts. */
static void gather(struct callgrind *state)
{
	AUTO_DEINIT(walk_deinit) struct walk walk = walk_start(state->profile);

	for (walk_next(&walk); walk_next(&walk);) {
		const struct node *node = &state->profile->nodes.items[walk.node];

		add_cost(state, walk.node, TOTAL_FUNCTION, walk.node);
		if (!walk.recursion)
			add_cost(state, node->parent, node->function, walk.node);
	}
}

static int by_function_and_line(const void *left, const void *right)
{
	const struct cost *a = left, *b = right;

	if (a->function != b->function)
		return COMPARE(a->function, b->function);
	return a->source.line != b->source.line ? COMPARE(a->source.line, b->source.line)
						: COMPARE(a->values, b->values);
}

/*
 * A name is written once, and goes by its number from then on. callgrind_annotate cuts its working
 * directory off a function's path but not off a callee's, and then sees two functions. So a path
 * that may be the user's gets a "/." before it.
 */
static void put_name(struct callgrind *state, const char *key, struct map *ids, const char *name)
{
	struct map_entry *entry = map_insert(ids, (uintptr_t)name);

	if (entry->value) {
		fprintf(state->out, "%s=(%" PRIu64 ")\n", key, entry->value);
		return;
	}
	AUTO_FREE char *printable = text_printable(name && *name ? name : "???");
	const bool is_users_file =
		ids == &state->files && *printable == '/' && !text_starts_with(printable, "/usr/");
	entry->value = ids->count;
	fprintf(state->out, "%s=(%" PRIu64 ") %s%s\n", key, entry->value, is_users_file ? "/." : "",
		printable);
}

static const char *put_function(struct callgrind *state, function_id id)
{
	const char *file = symbols_definition(state->symbols, id).file;

	put_name(state, "\nob", &state->objects, symbols_function(state->symbols, id)->object_path);
	put_name(state, "fl", &state->files, file);
	put_name(state, "fn", &state->functions, state->labels[id]);
	return file;
}

static void put_call(struct callgrind *state, const char *caller_file, function_id id)
{
	const struct source_line heading = symbols_definition(state->symbols, id);

	put_name(state, "cob", &state->objects, symbols_function(state->symbols, id)->object_path);
	if (heading.file != caller_file)
		put_name(state, "cfi", &state->files, heading.file);
	put_name(state, "cfn", &state->functions, state->labels[id]);
	fprintf(state->out, "calls=1 %" PRIu32 "\n", heading.line);
}

static bool is_free(const struct callgrind *state, const struct cost *cost)
{
	for (size_t i = 0; i < state->metrics.count; i++)
		if (state->values.items[cost->values + i])
			return false;
	return true;
}

/* callgrind_annotate would make two functions of one with lines in two files: those get line 0. */
static void put_costs(struct callgrind *state)
{
	const struct cost *last = NULL;
	const char *file = NULL;

	vector_for_each (cost, &state->costs) {
		if (is_free(state, cost))
			continue;
		if (!last || last->function != cost->function)
			file = put_function(state, cost->function);
		last = cost;
		const uint32_t line = cost->source.file == file ? cost->source.line : 0;
		if (cost->callee) {
			/* callgrind_annotate shows only the lines that have a cost of their own. */
			fprintf(state->out, "%" PRIu32 " 0\n", line);
			put_call(state, file, cost->callee);
		}
		fprintf(state->out, "%" PRIu32, line);
		for (size_t i = 0; i < state->metrics.count; i++)
			fprintf(state->out, " %" PRIu64, state->values.items[cost->values + i]);
		fputc('\n', state->out);
	}
}

static void put_header(const struct callgrind *state, const char *filter)
{
	const struct session *session = state->profile->session;
	AUTO_FREE char *command = job_command(session->experiments.items[0]);
	AUTO_FREE char *expression = text_printable(filter ? filter : "");
	AUTO_DEINIT(buffer_deinit) struct buffer names = { 0 }, totals = { 0 };

	fprintf(state->out,
		"# callgrind format\nversion: 1\ncreator: " PACKAGE_STRING "\ncmd: %s\n"
		"desc: Calls: not counted; each is given as 1\n",
		command);
	if (filter)
		fprintf(state->out, "desc: Filter: %s\n", expression);
	vector_for_each (index, &state->metrics) {
		const struct metric *metric = &session->metrics.items[*index];
		AUTO_FREE char *name = text_printable(metric->name);
		AUTO_FREE char *title = text_printable(metric->title);

		fprintf(state->out, "event: %s : %s%s\n", name, title,
			metric->unit == UNIT_NANOSECONDS ? " (ns)" : "");
		buffer_printf(&names, " %s", name);
		buffer_printf(&totals, " %" PRIu64, state->profile->totals[*index]);
	}
	fprintf(state->out, "positions: line\nevents:%s\nsummary:%s\n", buffer_string(&names),
		buffer_string(&totals));
}

static struct error *write_callgrind(const struct export_job *job)
{
	const struct session *session = job->profile->session;
	AUTO(names_destroy) char **labels = naming_labels(&session->naming, session->symbols);
	struct callgrind state = { job->out, job->profile, session->symbols, job_metrics(job),
				   .labels = labels };

	gather(&state);
	vector_sort(&state.costs, by_function_and_line);
	put_header(&state, job->filter);
	put_costs(&state);
	vector_deinit(&state.metrics);
	vector_deinit(&state.costs);
	vector_deinit(&state.values);
	map_deinit(&state.places);
	map_deinit(&state.objects);
	map_deinit(&state.files);
	map_deinit(&state.functions);
	return NULL;
}

const struct export_format callgrind_format = {
	.name = "callgrind",
	.summary = "for KCachegrind and callgrind_annotate, with lines",
	.by_location = true,
	.check = job_check_metrics,
	.write = write_callgrind,
};
