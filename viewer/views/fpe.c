/* Floating-point exceptions in the order in which each instruction first raised them. */
#include "config.h"

#include <inttypes.h>

#include "collector/base/file.h"
#include "viewer/analysis/exceptions.h"
#include "viewer/views/stack_rows.h"

enum {
	STACKS_SHOWN = 5, /* of one instruction */
};

enum column_index {
	COLUMN_COUNT,
	COLUMN_FIRST,
	COLUMN_LAST,
	COLUMN_THREAD,
	COLUMN_ADDRESS,
};

static const char *const titles[FPE_GAP] = {
	[FPE_INVALID] = "Invalid operation",
	[FPE_DIVIDE] = "Division by zero",
	[FPE_OVERFLOW] = "Overflow",
	[FPE_UNDERFLOW] = "Underflow",
};

static struct cell address_cell(const struct exceptions *exceptions, node_id id,
				struct table *table)
{
	const struct profile *profile = placer_profile(exceptions->placer);
	const struct symbols *symbols = profile->session->symbols;
	const struct node *node = &profile->nodes.items[id];
	const struct function *function = symbols_function(symbols, node->function);

	if (!function->module)
		return (struct cell){ .type = CELL_BLANK };
	return cell_of_text(table_text(table, "%s:0x%08" PRIx64, path_base(function->object_path),
				       symbols_location(symbols, node->location)->address));
}

static void add_other_stacks(const struct exceptions *exceptions, const struct exception_site *site,
			     struct table *table)
{
	const size_t shown = MIN(site->stacks.count, (size_t)STACKS_SHOWN);
	uint64_t rest = 0;

	for (size_t i = 1; i < site->stacks.count; i++) {
		const struct exception_stack *stack = &site->stacks.items[i];

		if (i >= shown)
			rest += stack->seen.count;
		else
			stack_rows_add_stack(table, exceptions->placer, stack->node,
					     table_text(table, "%" PRIu64 " of them through",
							stack->seen.count));
	}
	if (rest)
		stack_rows_add_stack(table, exceptions->placer, ROOT_NODE,
				     table_text(table,
						"%" PRIu64 " of them through %zu more stacks", rest,
						site->stacks.count - shown));
}

static void add_site(const struct exceptions *exceptions, const struct exception_site *site,
		     struct table *table)
{
	const node_id node = site->stacks.items[0].node;
	struct cell *cells =
		stack_rows_add_entry(table, exceptions->placer, node, titles[site->type]);

	cells[COLUMN_COUNT] = cell_of_unit(UNIT_NUMBER, site->seen.count);
	cells[COLUMN_FIRST] = cell_of_unit(UNIT_NANOSECONDS, site->seen.first);
	cells[COLUMN_LAST] = cell_of_unit(UNIT_NANOSECONDS, site->seen.last);
	cells[COLUMN_THREAD] = cell_of_unit(UNIT_NUMBER, site->seen.first_tid);
	cells[COLUMN_ADDRESS] = address_cell(exceptions, node, table);
	add_other_stacks(exceptions, site, table);
}

static struct error *read_fpe(struct model *model, const struct view_request *request,
			      struct table *table)
{
	AUTO_DEINIT(exceptions_deinit) struct exceptions exceptions = { 0 };
	struct error *err = exceptions_read(model->session, &exceptions);
	const uint64_t *totals = exceptions.totals;

	if (err)
		return err;
	if (!exceptions.is_traced) {
		table->style = TABLE_FIELDS;
		table_add_section(table, "The experiment has no floating-point exception data");
		return NULL;
	}
	table->title = table_text(table,
				  "Floating-point exceptions, the earliest first: %" PRIu64
				  " invalid, %" PRIu64 " divbyzero, %" PRIu64 " overflow, %" PRIu64
				  " underflow",
				  totals[FPE_INVALID], totals[FPE_DIVIDE], totals[FPE_OVERFLOW],
				  totals[FPE_UNDERFLOW]);
	stack_rows_add_column(table, "count", "Count", UNIT_NUMBER);
	stack_rows_add_column(table, "first", "First", UNIT_NANOSECONDS);
	stack_rows_add_column(table, "last", "Last", UNIT_NANOSECONDS);
	stack_rows_add_column(table, "first_tid", "First Thread", UNIT_NUMBER);
	stack_rows_add_column(table, "address", "PC", UNIT_NUMBER);

	const size_t shown = view_limit(request, exceptions.sites.count, table);
	for (size_t i = 0; i < shown; i++)
		add_site(&exceptions, &exceptions.sites.items[i], table);
	if (totals[FPE_GAP])
		vector_push(&table->notes,
			    table_text(table,
				       "The counts may be short: threads ran untraced %" PRIu64
				       " time%s.",
				       totals[FPE_GAP], totals[FPE_GAP] == 1 ? "" : "s"));
	vector_push(&table->notes, "Signal handlers and x87 code (long double) are not traced.");
	return NULL;
}

const struct view_ops fpe_view = { .read = read_fpe };
