#include "config.h"

#include "viewer/print/callgraph.h"

#include "viewer/views/layout.h"
#include "viewer/views/quality.h"

enum {
	WIDEST_ARC = 6, /* in points */
	LABEL_WIDTH = 60,
};

struct graph {
	FILE *out;
	struct model *model;
	size_t metric;
	uint64_t total;
	uint32_t *numbers; /* by function: its node, from 1; 0 if it is left out */
};

/* Inside quotes. Graphviz reads entities in a label, and C++ names can be very long. */
void dot_print_text(FILE *out, const char *text)
{
	for (size_t width = 0; *text; text++, width++) {
		if (*text == '"' || *text == '\\')
			fputc('\\', out);
		fputc(*text, out);
		if (*text == '&')
			fputs("amp;", out);
		if (*text == ' ' && width >= LABEL_WIDTH) {
			fputs("\\n", out);
			width = 0;
		}
	}
}

static double share(const struct graph *graph, uint64_t value)
{
	return graph->total ? (double)value / (double)graph->total : 0;
}

static void print_value(const struct graph *graph, const char *before, uint64_t value)
{
	const struct cell cell =
		cell_of_unit(graph->model->session->metrics.items[graph->metric].unit, value);
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };

	cell_format(&cell, &text);
	fprintf(graph->out, "%s%s%s (%.2f%%)", before, value ? buffer_string(&text) : "0",
		cell.type == CELL_TIME ? " s" : "", 100 * share(graph, value));
}

static void print_node(const struct graph *graph, function_id function)
{
	const struct function_value *value = &model_values(graph->model, graph->metric)[function];
	const uint64_t exclusive = function == TOTAL_FUNCTION ? 0 : value->exclusive;

	fprintf(graph->out, "\tn%u [label=\"", graph->numbers[function]);
	dot_print_text(graph->out, graph->model->labels[function]);
	if (exclusive)
		print_value(graph, "\\nexcl. ", exclusive);
	print_value(graph, "\\nincl. ", value->inclusive);
	fprintf(graph->out, "\", fillcolor=\"0.05 %.2f 1\"];\n", 0.8 * share(graph, exclusive));
}

static int compare_inclusive(const void *left, const void *right, void *context)
{
	const struct graph *graph = context;
	const struct function_value *values = model_values(graph->model, graph->metric);
	const function_id a = *(const function_id *)left, b = *(const function_id *)right;
	const int by_value = COMPARE(values[b].inclusive, values[a].inclusive);

	/* Ids follow the stacks from the outside in, so a limit keeps the callers. */
	return by_value ? by_value : COMPARE(a, b);
}

/* Returns how many the limit leaves out. */
static size_t print_nodes(struct graph *graph, size_t limit)
{
	const struct function_value *values = model_values(graph->model, graph->metric);
	function_list functions = model_functions(graph->model);
	size_t omitted = 0;

	qsort_r(functions.items, functions.count, sizeof(*functions.items), compare_inclusive,
		graph);
	for (size_t i = 0; i < functions.count && values[functions.items[i]].inclusive; i++) {
		if (limit && i >= limit) {
			omitted++;
			continue;
		}
		graph->numbers[functions.items[i]] = i + 1;
		print_node(graph, functions.items[i]);
	}
	vector_deinit(&functions);
	return omitted;
}

static uint64_t arc_into(const struct graph *graph, node_id id)
{
	const struct node *nodes = graph->model->profile->nodes.items;
	const uint64_t caller = graph->numbers[nodes[nodes[id].parent].function];
	const uint64_t callee = graph->numbers[nodes[id].function];

	return caller && callee ? caller << 32 | callee : 0;
}

/* An event counts once for an arc, however often a recursion goes along it. */
static struct map sum_arcs(const struct graph *graph)
{
	const uint64_t *inclusive = profile_inclusive(graph->model->profile, graph->metric);
	AUTO_DEINIT(walk_deinit) struct walk walk = walk_start(graph->model->profile);
	AUTO_DEINIT(map_deinit) struct map depths = { 0 }; /* where each last counted */
	struct map sums = { 0 };

	for (walk_next(&walk); walk_next(&walk);) {
		const uint64_t arc = arc_into(graph, walk.node);

		if (!arc || !inclusive[walk.node])
			continue;
		uint64_t *depth = &map_insert(&depths, arc)->value;
		if (*depth && *depth < walk.path.count - 1 &&
		    arc_into(graph, walk.path.items[*depth]) == arc)
			continue;
		*depth = walk.path.count - 1;
		map_insert(&sums, arc)->value += inclusive[walk.node];
	}
	return sums;
}

static int compare_keys(const void *left, const void *right)
{
	const struct map_entry *a = left, *b = right;

	return COMPARE(a->key, b->key);
}

static void print_arcs(const struct graph *graph)
{
	AUTO_DEINIT(map_deinit) struct map sums = sum_arcs(graph);
	VECTOR(struct map_entry) arcs = { 0 };

	map_for_each (entry, &sums)
		vector_push(&arcs, *entry);
	vector_sort(&arcs, compare_keys);
	vector_for_each (arc, &arcs) {
		fprintf(graph->out, "\tn%u -> n%u", (uint32_t)(arc->key >> 32), (uint32_t)arc->key);
		print_value(graph, " [label=\"", arc->value);
		fprintf(graph->out, "\", penwidth=%.1f];\n",
			1 + (WIDEST_ARC - 1) * share(graph, arc->value));
	}
	vector_deinit(&arcs);
}

static void print_caption(const struct graph *graph, size_t omitted)
{
	const struct session *session = graph->model->session;
	AUTO_DEINIT(quality_deinit) struct quality quality = quality_of(session);
	AUTO_DEINIT(table_deinit) struct table texts = { 0 };

	fputs("\tlabel=\"", graph->out);
	dot_print_text(graph->out,
		       table_text(&texts, "%s from %s%s%s",
				  session->metrics.items[graph->metric].title, quality.source,
				  *quality.alert ? "; " : "", quality.alert));
	fputs("\\n", graph->out);
	dot_print_text(graph->out, quality.accuracy);
	if (omitted)
		fprintf(graph->out, "\\nFunctions beyond the limit: %zu", omitted);
	fputs("\";\n", graph->out);
}

void callgraph_print(FILE *out, struct model *model, size_t limit)
{
	const size_t metric = model_sort_measure(model)->metric;
	AUTO_FREE uint32_t *numbers =
		xcalloc(symbols_function_count(model->session->symbols), sizeof(*numbers));
	struct graph graph = { out, model, metric, model->profile->totals[metric], numbers };

	fputs("digraph calls {\n\tnode [shape=box, style=filled];\n", out);
	const size_t omitted = print_nodes(&graph, limit);
	print_arcs(&graph);
	print_caption(&graph, omitted);
	fputs("}\n", out);
}
