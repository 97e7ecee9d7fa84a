/* Each structure that has events, with its members and holes in the order of their offsets. */
#include "config.h"

#include "viewer/views/data/columns.h"

enum {
	CACHE_LINE = 64
};

struct tally {
	struct data_columns columns;
	struct data_sums layouts;
	struct data_sums members; /* by address; what falls in a layout's holes has the layout's */
	uint64_t *untyped, *zeroes;
	struct table *table;
	text_list *filters;
};

static void take_row(void *context, const struct data_row *row)
{
	struct tally *tally = context;
	const struct data_place *place = row->place;

	if (!data_columns_count(&tally->columns, row->values))
		return;
	for (size_t i = 0; !place->layout && i < tally->layouts.width; i++)
		tally->untyped[i] += row->values[i];
	if (!place->layout)
		return;
	data_sums_add(&tally->layouts, (uintptr_t)place->layout, place->layout, row->values);
	data_sums_add(&tally->members,
		      place->member ? (uintptr_t)place->member : (uintptr_t)place->layout, NULL,
		      row->values);
}

static int by_name(const void *left, const void *right)
{
	const struct type_layout *a = left, *b = right;

	return strcmp(a->name, b->name) ?: COMPARE(a->size, b->size);
}

static struct cell *add_row(const struct tally *tally, struct row row, const uint64_t *values,
			    const char *data_name)
{
	data_filter_add(tally->filters, tally->table, data_name);
	return data_columns_row(&tally->columns, tally->table, row, values);
}

static void place_row(struct cell *cells, uint64_t offset, uint64_t size)
{
	cells[0] = cell_of_unit(UNIT_NUMBER, offset / CACHE_LINE);
	cells[1] = cell_of_unit(UNIT_BYTES, offset);
	cells[2] = cell_of_unit(UNIT_BYTES, size);
}

static void add_gap(const struct tally *tally, const char *name, uint64_t start, uint64_t end,
		    bool has_sibling)
{
	if (start < end)
		place_row(add_row(tally,
				  (struct row){ name, .depth = 1, .has_sibling = has_sibling },
				  NULL, NULL),
			  start, end - start);
}

static void add_layout(const struct tally *tally, const struct data_sum *sum)
{
	const struct type_layout *layout = sum->subject;
	const uint64_t *in_gaps = data_sums_find(&tally->members, (uintptr_t)layout);
	struct table *table = tally->table;
	uint64_t end = 0;

	add_row(tally, (struct row){ .name = table_text(table, "%s", layout->name) }, sum->values,
		layout->name)[2] = cell_of_unit(UNIT_BYTES, layout->size);
	vector_for_each (member, &layout->members) {
		const uint64_t *values = data_sums_find(&tally->members, (uintptr_t)member);
		AUTO_FREE char *name = data_member_name(layout, member);
		const struct row row = {
			table_text(table, "%s: %s", member->name, member->type), .depth = 1,
			.has_sibling = in_gaps || member->offset + member->size < layout->size ||
				       member != &vector_last(&layout->members)
		};

		add_gap(tally, "<hole>", end, member->offset, true);
		place_row(add_row(tally, row, values ?: tally->zeroes, values ? name : NULL),
			  member->offset, member->size);
		end = member->offset + member->size;
	}
	add_gap(tally, "<padding>", end, layout->size, in_gaps);
	if (in_gaps)
		add_row(tally, (struct row){ "<in holes and padding>", .depth = 1 }, in_gaps, NULL);
}

struct error *data_layout_fill(const struct model *model, const struct view_request *request,
			       struct table *table, text_list *filters)
{
	const size_t width = model->session->metrics.count;
	AUTO_FREE uint64_t *untyped = xcalloc(width, sizeof(*untyped));
	AUTO_FREE uint64_t *zeroes = xcalloc(width, sizeof(*zeroes));
	struct tally tally = {
		data_columns_of(model),
		{ .width = width },
		{ .width = width },
		untyped,
		zeroes,
		table,
		filters,
	};
	struct error *err = data_scan(model->session, NULL, take_row, &tally);

	data_columns_sort(&tally.columns, &tally.layouts, by_name);
	table->style = TABLE_TREE;
	data_columns_add(&tally.columns, "Data types", table);
	vector_push(&table->columns, (struct column){ "line", "Cache Line", "", false });
	vector_push(&table->columns, (struct column){ "offset", "Offset", "bytes", false });
	vector_push(&table->columns, (struct column){ "size", "Size", "bytes", false });
	add_row(&tally, (struct row){ .name = "<Total>" }, tally.columns.totals, NULL);

	const size_t shown = view_limit(request, tally.layouts.list.count, table);
	for (size_t i = 0; i < shown; i++)
		add_layout(&tally, tally.layouts.list.items[i]);
	if (memcmp(untyped, zeroes, width * sizeof(*zeroes)) != 0)
		add_row(&tally, (struct row){ .name = "<No known structure>" }, untyped, NULL);
	data_sums_deinit(&tally.layouts);
	data_sums_deinit(&tally.members);
	data_columns_deinit(&tally.columns);
	return err;
}
