/* Frequencies and cycles per instruction in an annotated listing. */
#include "config.h"

#include "viewer/views/blocks.h"

static int compare_counts(const void *left, const void *right, void *context)
{
	const struct basic_block *blocks = context;
	const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

	return COMPARE(blocks[b].count, blocks[a].count) ?: COMPARE(a, b);
}

/* The commonest successor that has no rank yet, or else the block itself. */
static uint32_t next_on_path(const struct block_graph *graph, uint32_t from, const uint32_t *ranks)
{
	const struct basic_block *block = &graph->blocks.items[from];
	uint64_t most = 0;

	for (uint32_t i = block->first_edge; i < block->first_edge + block->edge_count; i++) {
		if (!ranks[graph->edges.items[i].to] && graph->edges.items[i].count > most) {
			most = graph->edges.items[i].count;
			from = graph->edges.items[i].to;
		}
	}
	return from;
}

/* By block, from 1: the commonest path from the entry, then from the commonest block left. */
static uint32_t *rank_blocks(const struct block_graph *graph, uint64_t entry)
{
	const struct block_instruction *first = block_graph_find(graph, entry);
	const size_t count = graph->blocks.count;
	AUTO_FREE uint32_t *seeds = xcalloc(count + 1, sizeof(*seeds));
	uint32_t *ranks = xcalloc(count, sizeof(*ranks)), rank = 0;

	seeds[0] = first ? first->block : 0;
	for (uint32_t i = 0; i < count; i++)
		seeds[i + 1] = i;
	qsort_r(seeds + 1, count, sizeof(*seeds), compare_counts, graph->blocks.items);
	for (size_t i = 0; i <= count; i++)
		for (uint32_t at = seeds[i]; !ranks[at]; at = next_on_path(graph, at, ranks))
			ranks[at] = ++rank;
	return ranks;
}

struct moved_row {
	uint32_t rank;
	size_t row;
};

static int compare_moved(const void *left, const void *right)
{
	const struct moved_row *a = left, *b = right;

	return COMPARE(a->rank, b->rank) ?: COMPARE(a->row, b->row);
}

/* The rows that lead up to an instruction go with it. */
static struct moved_row *order_rows(const struct timed_function *function,
				    const entry_list *entries, bool follows_paths)
{
	const struct symbols *symbols = function->join->session->symbols;
	AUTO_FREE uint32_t *ranks =
		rank_blocks(&function->graph, symbols_function(symbols, function->id)->address);
	struct moved_row *order = xcalloc(entries->count + 1, sizeof(*order));
	uint32_t rank = UINT32_MAX;

	for (size_t row = entries->count; row--;) {
		const struct entry *entry = &entries->items[row];
		const struct block_instruction *instruction =
			entry->kind == ENTRY_INSTRUCTION
				? block_graph_find(&function->graph, entry->address)
				: NULL;

		rank = instruction ? ranks[instruction->block] : rank;
		order[row] = (struct moved_row){ follows_paths && row ? rank : 0, row };
	}
	qsort(order, entries->count, sizeof(*order), compare_moved);
	return order;
}

static uint64_t line_key(struct source_line source)
{
	const uint64_t parts[] = { source.file ? hash_bytes(source.file, strlen(source.file)) : 0,
				   source.line };

	return hash_bytes(parts, sizeof(parts));
}

/* Each entry points to a timed_sum. */
static struct map sum_lines(const struct timed_function *function)
{
	struct map lines = { 0 };

	for (uint32_t i = 0; i < function->graph.instructions.count; i++) {
		if (!function->graph.instructions.items[i].count)
			continue;
		struct map_entry *line =
			map_insert(&lines, line_key(timed_line(function, i, true)));

		line->pointer = line->pointer ?: NEW(struct timed_sum);
		timed_sum_add(line->pointer, function, i);
	}
	return lines;
}

static void lines_deinit(struct map *lines)
{
	map_for_each (line, lines)
		free(line->pointer);
	map_deinit(lines);
}

static void push_cells(const struct timed_function *function, const struct map *lines,
		       const struct entry *entry, struct table *table)
{
	const struct block_instruction *instruction =
		entry->kind == ENTRY_INSTRUCTION
			? block_graph_find(&function->graph, entry->address)
			: NULL;
	const struct timed_sum *line = entry->kind == ENTRY_SOURCE && entry->has_values
					       ? map_get(lines, line_key(entry->source))
					       : NULL;
	struct timed_sum sum = line ? *line : (struct timed_sum){ 0 };

	if (instruction)
		timed_sum_add(&sum, function,
			      (uint32_t)(instruction - function->graph.instructions.items));
	vector_push(&table->cells, line || instruction ? cell_of_unit(UNIT_NUMBER, sum.executions)
						       : (struct cell){ .type = CELL_BLANK });
	vector_push(&table->cells, cell_of_cpi(&sum, function->join));
}

struct error *blocks_annotate(study_list *studies, function_id id, entry_list *entries,
			      bool follows_paths, struct table *table)
{
	AUTO_DEINIT(timed_function_deinit) struct timed_function function = { 0 };
	struct error *err = timed_function_init(&function, studies->items, id);

	if (err)
		return err;
	AUTO_DEINIT(lines_deinit) struct map lines = sum_lines(&function);
	AUTO_FREE struct moved_row *order = order_rows(&function, entries, follows_paths);
	entry_list old_entries = *entries;
	struct table old = *table;

	*entries = (entry_list){ 0 };
	table->rows = (__typeof__(table->rows)){ 0 };
	table->cells = (__typeof__(table->cells)){ 0 };
	for (size_t i = 0; i < old_entries.count; i++) {
		const size_t row = order[i].row;

		vector_push(entries, old_entries.items[row]);
		vector_push(&table->rows, old.rows.items[row]);
		for (size_t column = 0; column < old.columns.count; column++)
			vector_push(&table->cells, table_cells(&old, row)[column]);
		push_cells(&function, &lines, &old_entries.items[row], table);
	}
	stall_column(table, "executions", "Freq.", "#");
	stall_column(table, "cpi", "CPI", "");
	studies_add_notes(studies, false, table);
	vector_push(&table->notes, "CPI allows for skid; the other columns are as sampled.");
	vector_deinit(&old_entries);
	vector_deinit(&old.rows);
	vector_deinit(&old.cells);
	return NULL;
}
