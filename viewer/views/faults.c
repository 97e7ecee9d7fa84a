/* Page faults by the segment that they were in, and by the code that caused them. */
#include "config.h"

#include "viewer/views/memory.h"

#include <inttypes.h>

#include "viewer/views/stack_rows.h"

static const struct column count_columns[] = {
	{ "faults", "Faults", "", true },
	{ "percent", "%", "", false },
	{ "majfaults", "Major", "", false },
};

static const struct column segment_columns[] = {
	{ "lowest", "Lowest address", "", false },
	{ "highest", "Highest address", "", false },
	{ "protection", "Prot", "", false },
	{ "segment", "Segment", "", false },
};

static const struct column caller_column = { "caller", "Caller", "", false };

void memory_add_columns(struct table *table, const struct column *columns, size_t count)
{
	table->style = TABLE_LIST;
	table_add_columns(table, columns, count);
}

struct cell memory_access_cell(struct table *table, unsigned access)
{
	return cell_of_text(table_text(table, "%c%c%c%c", access & SEGMENT_READABLE ? 'r' : '-',
				       access & SEGMENT_WRITABLE ? 'w' : '-',
				       access & SEGMENT_EXECUTABLE ? 'x' : '-',
				       access & SEGMENT_SHARED ? 's' : 'p'));
}

struct cell memory_address_cell(struct table *table, uint64_t address)
{
	return cell_of_text(table_text(table, "0x%012" PRIx64, address));
}

/* Returns the cells after the counts. The last column is @row's name. */
static struct cell *add_counts(struct table *table, struct row row, const uint64_t *values,
			       const struct fault_summary *summary)
{
	const double share =
		(double)values[FAULTS_ALL] / (double)MAX(summary->totals[FAULTS_ALL], 1);
	struct cell *cells = table_add_row(table, row);

	cells[0] = cell_of_unit(UNIT_NUMBER, values[FAULTS_ALL]);
	cells[1] = (struct cell){ .type = CELL_PERCENT, .real = 100 * share };
	cells[2] = cell_of_unit(UNIT_NUMBER, values[FAULTS_MAJOR]);
	cells[table->columns.count - 1] = cell_of_text(row.name);
	return cells + ARRAY_SIZE(count_columns);
}

static struct error *read_segments(struct model *model, const struct view_request *request,
				   struct table *table)
{
	AUTO_DEINIT(fault_summary_deinit) struct fault_summary summary;
	struct error *err = fault_summary_init(model->session, &summary);

	if (err)
		return err;
	table->title = "Page faults by segment";
	memory_add_columns(table, count_columns, ARRAY_SIZE(count_columns));
	memory_add_columns(table, segment_columns, ARRAY_SIZE(segment_columns));
	add_counts(table, (struct row){ .name = "<Total>" }, summary.totals, &summary);

	const size_t shown = view_limit(request, summary.segments.count, table);
	for (size_t i = 0; i < shown; i++) {
		const struct faulted_segment *segment = &summary.segments.items[i];
		const struct row row = { .name = table_text(table, "%s", segment->name) };
		struct cell *cells = add_counts(table, row, segment->values, &summary);

		if (segment->highest) {
			cells[0] = memory_address_cell(table, segment->lowest);
			cells[1] = memory_address_cell(table, segment->highest);
		}
		if (segment->access)
			cells[2] = memory_access_cell(table, segment->access);
	}
	if (summary.only_counted)
		vector_push(
			&table->notes,
			"<Unattributed> faults were counted by the kernel and not sampled: pages "
			"that it filled in bulk, faults that this user may not see, or lost "
			"samples");
	return NULL;
}

struct caller {
	node_id node;
	uint64_t values[FAULT_VALUE_COUNT];
};

typedef VECTOR(struct caller) caller_list;

static int compare_callers(const void *left, const void *right)
{
	const struct caller *a = left, *b = right;

	if (a->values[FAULTS_ALL] == b->values[FAULTS_ALL])
		return (a->node > b->node) - (a->node < b->node);
	return a->values[FAULTS_ALL] < b->values[FAULTS_ALL] ? 1 : -1;
}

/* By the line of the program's innermost function. */
static caller_list callers_of(const struct stack_list *stacks)
{
	const struct profile *profile = placer_profile(stacks->placer);
	AUTO_DEINIT(map_deinit) struct map positions = { 0 };
	caller_list callers = { 0 };

	vector_for_each (entry, &stacks->entries) {
		node_id id = stack_program_node(profile, entry->node);

		/* <Truncated-stack> says less than the library's own function. */
		if (!symbols_function(profile->session->symbols, profile->nodes.items[id].function)
			     ->module)
			id = entry->node;

		const struct node *node = &profile->nodes.items[id];
		const uint32_t line =
			symbols_location(profile->session->symbols, node->location)->source.line;
		struct map_entry *position =
			map_insert(&positions,
				   (uint64_t)node->function << 32 | (line ? line : node->location));

		if (!position->value)
			position->value = positions.count;
		vector_reserve(&callers, positions.count);
		if (position->value > callers.count)
			callers.items[callers.count++] = (struct caller){ .node = id };
		for (size_t i = 0; i < FAULT_VALUE_COUNT; i++)
			callers.items[position->value - 1].values[i] += entry->values[i];
	}
	vector_sort(&callers, compare_callers);
	return callers;
}

static struct error *read_callers(struct model *model, const struct view_request *request,
				  struct table *table)
{
	AUTO_DEINIT(fault_summary_deinit) struct fault_summary summary;
	struct error *err = fault_summary_init(model->session, &summary);

	if (err)
		return err;

	const struct placer *placer = summary.stacks.placer;
	caller_list callers = callers_of(&summary.stacks);
	const size_t shown = view_limit(request, callers.count, table);
	table->title = "Page faults by caller";
	memory_add_columns(table, count_columns, ARRAY_SIZE(count_columns));
	memory_add_columns(table, &caller_column, 1);
	for (size_t i = 0; i < MIN(shown, callers.count); i++) {
		const node_id id = callers.items[i].node;
		const struct node *node = &placer_profile(placer)->nodes.items[id];
		const struct row row = { .name = stack_frame_name(table, placer, id),
					 .function = node->function,
					 .location = node->location };

		add_counts(table, row, callers.items[i].values, &summary);
	}
	vector_deinit(&callers);
	return NULL;
}

const struct view_ops fault_segments_view = { .read = read_segments };
const struct view_ops fault_callers_view = { .read = read_callers };
