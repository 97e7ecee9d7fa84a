#include "config.h"

#include "viewer/print/block_graph.h"

#include <inttypes.h>
#include <math.h>

#include "viewer/print/callgraph.h"

enum {
	SMALLEST_FONT = 8, /* in points */
	LARGEST_FONT = 14,
	WIDEST_EDGE = 5,
};

struct drawing {
	FILE *out;
	const struct timed_function *function;
	struct timed_sum whole;
	struct table texts;
};

static double frequency_of(const struct drawing *drawing, uint64_t count)
{
	return (double)count / MAX((double)drawing->whole.executions, 1.0);
}

static void print_instruction(struct drawing *drawing, uint32_t index)
{
	const struct timed_function *function = drawing->function;
	const struct timed_instruction *timed = &function->instructions[index];
	struct timed_sum sum = { 0 };

	timed_sum_add(&sum, function, index);
	fprintf(drawing->out, "%7s %" PRIx64 ": ",
		timed_cpi_text(&sum, function->join, &drawing->texts),
		timed_address(function, index));
	dot_print_text(drawing->out, timed_text(function, index, &drawing->texts));
	if (timed->stall > 0)
		fprintf(drawing->out, "  [%s]", timed_cause(timed, &drawing->texts));
	if (timed->stall > 0 && timed->culprit != index)
		fprintf(drawing->out, " <- %" PRIx64, timed_address(function, timed->culprit));
	fputs("\\l", drawing->out);
}

static void print_block(struct drawing *drawing, uint32_t number, const struct timed_sum *sum)
{
	const struct basic_block *block = &drawing->function->graph.blocks.items[number];
	const double share = sum->spent.cycles / MAX(drawing->whole.spent.cycles, 1.0);

	fprintf(drawing->out,
		"\tb%" PRIu32 " [label=\"B%" PRIu32 ": %" PRIu64 "x, %.2f%%, CPI %s, ideal %.2f\\l",
		number + 1, number + 1, sum->executions, 100 * share,
		timed_cpi_text(sum, drawing->function->join, &drawing->texts),
		sum->ideal / (double)sum->instructions);
	for (uint32_t i = block->first_instruction; i <= block_last(block); i++)
		print_instruction(drawing, i);
	fprintf(drawing->out, "\", fontsize=%.1f, fillcolor=\"0.05 %.2f 1\"];\n",
		SMALLEST_FONT + (LARGEST_FONT - SMALLEST_FONT) *
					sqrt(frequency_of(drawing, sum->executions)),
		0.8 * share);
}

static void print_caption(struct drawing *drawing, const char *label, const study_list *studies,
			  size_t omitted)
{
	fputs("\tlabel=\"Blocks of ", drawing->out);
	dot_print_text(drawing->out, label);
	fputs(", with the cycles of each instruction", drawing->out);
	studies_add_notes(studies, true, &drawing->texts);
	vector_for_each (note, &drawing->texts.notes) {
		fputs("\\n", drawing->out);
		dot_print_text(drawing->out, *note);
	}
	if (omitted)
		fprintf(drawing->out, "\\nBlocks under the cutoff: %zu", omitted);
	fputs("\";\n", drawing->out);
}

void block_graph_print(FILE *out, const struct model *model, const study_list *studies,
		       const struct timed_function *function, double cutoff)
{
	struct drawing drawing = { out, function, .whole = blocks_whole(function) };
	AUTO_FREE bool *is_shown = xcalloc(function->graph.blocks.count, sizeof(*is_shown));
	size_t omitted = 0;

	fputs("digraph blocks {\n\tnode [shape=box, style=filled, fontname=Courier];\n", out);
	for (uint32_t i = 0; i < function->graph.blocks.count; i++) {
		const struct timed_sum sum = timed_sum_of_block(function, i);

		if ((is_shown[i] = block_is_shown(&sum, &drawing.whole, cutoff)))
			print_block(&drawing, i, &sum);
		else
			omitted += sum.instructions > 0;
	}
	vector_for_each (edge, &function->graph.edges)
		if (edge->count && is_shown[edge->from] && is_shown[edge->to])
			fprintf(out,
				"\tb%" PRIu32 " -> b%" PRIu32 " [label=\" %" PRIu64
				"\", penwidth=%.1f];\n",
				edge->from + 1, edge->to + 1, edge->count,
				1 + (WIDEST_EDGE - 1) * frequency_of(&drawing, edge->count));
	print_caption(&drawing, study_label(model, function->id), studies, omitted);
	fputs("}\n", out);
	table_deinit(&drawing.texts);
}
