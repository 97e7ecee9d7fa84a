#include "config.h"

#include "viewer/views/blocks.h"

#include <inttypes.h>

#include "collector/base/buffer.h"

enum column_index {
	COLUMN_EXECUTIONS,
	COLUMN_PERCENT,
	COLUMN_CPI,
	COLUMN_IDEAL,
	COLUMN_CAUSE,
	/* The rest are only in LAYOUT_FIELDS. */
	COLUMN_CYCLES,
	COLUMN_SAMPLES,
	COLUMN_STALL,
	COLUMN_KIND,
	COLUMN_BLOCK,
	COLUMN_ADDRESS,
	COLUMN_FILE,
	COLUMN_LINE,
	COLUMN_CULPRIT,
	COLUMN_EVIDENCE,
	COLUMN_SUCCESSORS,
	COLUMN_COUNT,
};

static const struct column columns[COLUMN_COUNT] = {
	{ "executions", "Executions", "#", false },
	{ "percent", "Time", "%", false },
	{ "cpi", "CPI", "", false },
	{ "ideal_cpi", "Ideal CPI", "", false },
	{ "cause", "Likely Cause", "", false },
	{ "cycles", "Cycles", "", false },
	{ "samples", "Samples", "", false },
	{ "stall", "Stall", "cycles", false },
	{ "kind", "Kind", "", false },
	{ "block", "Block", "", false },
	{ "address", "Address", "", false },
	{ "file", "File", "", false },
	{ "line", "Line", "", false },
	{ "culprit_address", "Culprit's Address", "", false },
	{ "evidence", "Evidence", "", false },
	{ "successors", "Successors", "", false },
};

struct lister {
	const struct timed_function *function;
	struct timed_sum whole;
	bool has_fields;
	struct table *table;
};

struct error *blocks_load(struct study *study, function_id id, struct timed_function *ret)
{
	struct error *err = timed_function_init(ret, study, id);

	if (err || join_function(&study->join, id).instructions)
		return err;
	return error_new("%s did not run in the count experiment",
			 symbols_function(study->join.session->symbols, id)->name);
}

bool block_is_shown(const struct timed_sum *block, const struct timed_sum *whole, double cutoff)
{
	return block->instructions && 100 * block->spent.cycles >= cutoff * whole->spent.cycles;
}

struct timed_sum blocks_whole(const struct timed_function *function)
{
	struct timed_sum sum = { 0 };

	for (uint32_t i = 0; i < function->graph.instructions.count; i++)
		timed_sum_add(&sum, function, i);
	return sum;
}

static struct cell *add_row(const struct lister *lister, const char *name, const char *kind,
			    uint32_t index, const struct timed_sum *sum)
{
	const struct timed_function *function = lister->function;
	struct table *table = lister->table;
	const struct row_frame *frame = timed_frame(function, index, table);
	struct cell *cells = table_add_row(
		table, (struct row){ .name = name, .function = function->id, .frame = frame });

	cells[COLUMN_EXECUTIONS] = cell_of_unit(UNIT_NUMBER, sum->executions);
	cells[COLUMN_PERCENT] = cell_of_share(sum->spent.cycles, lister->whole.spent.cycles);
	cells[COLUMN_CPI] = cell_of_cpi(sum, function->join);
	cells[COLUMN_IDEAL] = cell_of_each(sum->ideal, sum->instructions);
	if (!lister->has_fields)
		return cells;
	cells[COLUMN_CYCLES] = cell_of_cycles(sum->spent.cycles);
	cells[COLUMN_SAMPLES] = (struct cell){ CELL_REAL, .real = sum->spent.samples };
	cells[COLUMN_STALL] = cell_of_cycles(sum->stall);
	cells[COLUMN_KIND] = cell_of_text(kind);
	cells[COLUMN_BLOCK] =
		cell_of_unit(UNIT_NUMBER, function->graph.instructions.items[index].block + 1);
	cells[COLUMN_ADDRESS] = cell_of_address(timed_address(function, index), table);
	if (frame->file) {
		cells[COLUMN_FILE] = cell_of_text(table_text(table, "%s", frame->file));
		cells[COLUMN_LINE] = cell_of_unit(UNIT_NUMBER, frame->line);
	}
	return cells;
}

static void add_instruction(const struct lister *lister, uint32_t index)
{
	const struct timed_function *function = lister->function;
	const struct timed_instruction *timed = &function->instructions[index];
	const bool is_blamed = timed->stall > 0 && timed->cause != STALL_UNEXPLAINED;
	struct table *table = lister->table;
	const char *name = timed_text(function, index, table);
	const uint32_t line = timed_line(function, index, false).line;
	struct timed_sum sum = { 0 };

	timed_sum_add(&sum, function, index);
	if (!lister->has_fields)
		name = table_text(table, "  [%s] %" PRIx64 ": %s",
				  line ? table_text(table, "%" PRIu32, line) : "?",
				  timed_address(function, index), name);
	if (!lister->has_fields && is_blamed && timed->culprit != index)
		name = table_text(table, "%s  <- %" PRIx64, name,
				  timed_address(function, timed->culprit));
	struct cell *cells = add_row(lister, name, "instruction", index, &sum);
	if (timed->stall > 0)
		cells[COLUMN_CAUSE] = cell_of_text(lister->has_fields ? cause_name(timed->cause)
								      : timed_cause(timed, table));
	if (lister->has_fields && is_blamed) {
		cells[COLUMN_CULPRIT] =
			cell_of_address(timed_address(function, timed->culprit), table);
		cells[COLUMN_EVIDENCE] = cell_of_text(timed->is_simulated ? "simulated" : "static");
	}
}

static void add_block(const struct lister *lister, uint32_t number, const struct timed_sum *sum)
{
	const struct block_graph *graph = &lister->function->graph;
	const struct basic_block *block = &graph->blocks.items[number];
	AUTO_DEINIT(buffer_deinit) struct buffer name = { 0 }, successors = { 0 };

	buffer_printf(&name, "B%" PRIu32, number + 1);
	for (uint32_t i = 0; i < block->edge_count; i++) {
		const struct block_edge *edge = &graph->edges.items[block->first_edge + i];

		if (!edge->count)
			continue;
		if (!lister->has_fields)
			buffer_printf(&name, "%s B%" PRIu32, successors.size ? "," : " ->",
				      edge->to + 1);
		if (!lister->has_fields && edge->count != block->count)
			buffer_printf(&name, " (%" PRIu64 ")", edge->count);
		buffer_printf(&successors, "%s%" PRIu32 ":%" PRIu64, successors.size ? " " : "",
			      edge->to + 1, edge->count);
	}
	struct cell *cells = add_row(lister, table_text(lister->table, "%s", buffer_string(&name)),
				     "block", block->first_instruction, sum);
	if (lister->has_fields)
		cells[COLUMN_SUCCESSORS] =
			cell_of_text(table_text(lister->table, "%s", buffer_string(&successors)));
	for (uint32_t i = block->first_instruction; i <= block_last(block); i++)
		add_instruction(lister, i);
}

struct error *blocks_list(const struct model *model, study_list *studies,
			  const struct block_request *request, struct table *table)
{
	if (studies->count > 1)
		return blocks_sum(model, studies, request, table);

	AUTO_DEINIT(timed_function_deinit) struct timed_function function = { 0 };
	struct error *err = blocks_load(studies->items, request->function, &function);
	if (err)
		return err;
	const struct lister lister = { &function, blocks_whole(&function),
				       request->layout == LAYOUT_FIELDS, table };
	const double instructions = MAX((double)lister.whole.instructions, 1.0);
	table_deinit(table);
	table->title = table_text(table, "Blocks of %s: %.0f samples, CPI %s, ideal %.2f",
				  study_label(model, request->function), lister.whole.spent.samples,
				  timed_cpi_text(&lister.whole, function.join, table),
				  lister.whole.ideal / instructions);
	table_add_columns(table, columns, lister.has_fields ? COLUMN_COUNT : COLUMN_CYCLES);
	for (uint32_t i = 0; i < function.graph.blocks.count; i++) {
		const struct timed_sum sum = timed_sum_of_block(&function, i);

		if (block_is_shown(&sum, &lister.whole, request->cutoff))
			add_block(&lister, i, &sum);
		else
			table->omitted += sum.instructions > 0;
	}
	studies_add_notes(studies, true, table);
	if (table->omitted)
		vector_push(&table->notes,
			    table_text(table, "Blocks under the cutoff: %zu.", table->omitted));
	return NULL;
}
