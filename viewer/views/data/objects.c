/* Metrics by variable, allocation site and stack. */
#include "config.h"

#include "viewer/reader/heap_events.h"
#include "viewer/views/data/columns.h"

struct tally {
	struct data_columns columns;
	struct data_sums objects;
	bool has_untraced_heap, has_unplaced_members;
};

static void take_row(void *context, const struct data_row *row)
{
	struct tally *tally = context;
	const struct data_object *object = row->place->object;
	const struct session *session = tally->columns.model->session;

	if (!data_columns_count(&tally->columns, row->values))
		return;
	data_sums_add(&tally->objects, object->number, object, row->values);
	tally->has_unplaced_members |= object->class == DATA_UNKNOWN && row->place->member;
	tally->has_untraced_heap |=
		object->class == DATA_SEGMENT && object->name[0] == '[' &&
		(!strcmp(object->name, "[heap]") || !strcmp(object->name, "[anon]")) &&
		!heap_kind_of(session->experiments.items[row->event.experiment]);
}

static int by_name(const void *left, const void *right)
{
	const struct data_object *a = left, *b = right;

	return strcmp(a->name, b->name) ?: COMPARE(a->number, b->number);
}

static void add_object(const struct tally *tally, const struct data_sum *sum, struct table *table)
{
	const struct data_object *object = sum->subject;
	struct cell *cells = data_columns_row(
		&tally->columns, table,
		(struct row){ .name = table_text(table, "%s", object->name) }, sum->values);

	cells[0] = cell_of_text(data_class_names[object->class]);
	if (object->size)
		cells[1] = cell_of_unit(UNIT_BYTES, object->size);
}

struct error *data_objects_fill(const struct model *model, const struct view_request *request,
				struct table *table, text_list *filters)
{
	struct tally tally = { data_columns_of(model),
			       .objects.width = model->session->metrics.count };
	struct error *err = data_scan(model->session, NULL, take_row, &tally);

	data_columns_sort(&tally.columns, &tally.objects, by_name);
	data_columns_add(&tally.columns, "Data objects", table);
	vector_push(&table->columns, (struct column){ "kind", "Kind", "", false });
	vector_push(&table->columns, (struct column){ "size", "Size", "bytes", false });
	data_columns_row(&tally.columns, table, (struct row){ .name = "<Total>" },
			 tally.columns.totals);
	data_filter_add(filters, table, NULL);

	const size_t shown = view_limit(request, tally.objects.list.count + 1, table);
	for (size_t i = 0; i + 1 < shown; i++) {
		const struct data_sum *sum = tally.objects.list.items[i];

		add_object(&tally, sum, table);
		data_filter_add(filters, table, ((const struct data_object *)sum->subject)->name);
	}
	if (tally.has_untraced_heap)
		vector_push(
			&table->notes,
			"To split [heap] and [anon] by allocation site, record with -H on as well.");
	if (tally.has_unplaced_members)
		vector_push(
			&table->notes,
			"Some accesses without an address have a known member; see 'data_layout'.");
	data_sums_deinit(&tally.objects);
	data_columns_deinit(&tally.columns);
	return err;
}
