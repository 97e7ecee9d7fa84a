/* One data object, type or member: what it is, its metrics, its parts, and who touches it. */
#include "config.h"

#include <inttypes.h>

#include "collector/base/buffer.h"
#include "collector/base/text.h"
#include "viewer/views/data/columns.h"
#include "viewer/views/stack_rows.h"

enum {
	USUAL_LIMIT = 10,
	MAX_LISTED_NAMESAKES = 20,
};

/* A place with only the parts that matter: an object, or a layout and perhaps a member. */
typedef VECTOR(struct data_place) subject_list;

struct tally {
	struct data_columns columns;
	struct data_place subject;
	struct placer *placer;
	struct table *table;
	struct data_sums whole, objects, members, lines; /* their subjects are their names */
};

static void offer(subject_list *list, struct data_place subject)
{
	vector_for_each (known, list)
		if (memcmp(known, &subject, sizeof(subject)) == 0)
			return;
	vector_push(list, subject);
}

static subject_list find_subjects(const struct data_space *space, const char *name)
{
	subject_list found = { 0 };

	vector_for_each (place, &space->places) {
		const struct type_layout *layout = place->layout;
		AUTO_FREE char *member =
			place->member ? data_member_name(layout, place->member) : NULL;

		if (text_equal(place->object->name, name))
			offer(&found, (struct data_place){ .object = place->object });
		if (layout && text_equal(layout->name, name))
			offer(&found, (struct data_place){ .layout = layout });
		if (member && text_equal(member, name))
			offer(&found, (struct data_place){ NULL, layout, place->member });
	}
	return found;
}

static struct error *choose(const subject_list *found, const char *name, const char *choice,
			    struct data_place *ret)
{
	AUTO_DEINIT(buffer_deinit) struct buffer list = { 0 };
	uint64_t number = 1;

	if (!found->count)
		return error_new("no data object, type or member with events is named '%s'; "
				 "'data_objects' and 'data_layout' list them",
				 name);
	if (found->count == 1 ||
	    (choice && text_to_unsigned(choice, found->count, &number) && number)) {
		*ret = found->items[number - 1];
		return NULL;
	}
	for (size_t i = 0; i < MIN(found->count, MAX_LISTED_NAMESAKES); i++) {
		const struct data_object *object = found->items[i].object;

		buffer_printf(&list, "%s %zu for %s of %" PRIu64 " bytes", i ? "," : "", i + 1,
			      object ? data_class_names[object->class] : "type",
			      object ? object->size : found->items[i].layout->size);
	}
	return error_new("%zu things are named '%s'; add%s", found->count, name,
			 buffer_string(&list));
}

static void add_named(const struct tally *tally, struct data_sums *sums, const char *name,
		      const uint64_t *values)
{
	struct data_sum *sum = data_sums_add(sums, hash_bytes(name, strlen(name)), NULL, values);

	sum->subject = sum->subject ?: table_text(tally->table, "%s", name);
}

static void take_row(void *context, const struct data_row *row)
{
	struct tally *tally = context;
	const struct data_place *subject = &tally->subject, *place = row->place;

	if (!data_columns_count(&tally->columns, row->values) ||
	    (subject->object ? subject->object != place->object
			     : subject->layout != place->layout) ||
	    (subject->member && subject->member != place->member))
		return;
	data_sums_add(&tally->whole, 0, NULL, row->values);
	if (!subject->object)
		add_named(tally, &tally->objects, place->object->name, row->values);
	if (!subject->member && place->member) {
		AUTO_FREE char *name = data_member_name(place->layout, place->member);

		add_named(tally, &tally->members, name, row->values);
	}

	const node_id leaf =
		placer_node(tally->placer, row->event.experiment, (uint32_t)row->event.stack);
	const node_id node = stack_program_node(placer_profile(tally->placer), leaf);
	add_named(tally, &tally->lines,
		  node == ROOT_NODE ? artificial_names[ARTIFICIAL_UNKNOWN]
				    : stack_frame_name(tally->table, tally->placer, node),
		  row->values);
}

static void add_text(struct table *table, const char *name, const char *text)
{
	if (text)
		table_add_field(table, name, cell_of_text(table_text(table, "%s", text)));
}

static void describe(const struct data_place *subject, struct table *table)
{
	const struct data_object *object = subject->object;
	const struct layout_member *member = subject->member;
	const uint64_t size = object ? object->size : member ? member->size : subject->layout->size;

	add_text(table, "Kind",
		 object	  ? data_class_names[object->class]
		 : member ? "member"
			  : "type");
	add_text(table, "Type", object ? object->type : member ? member->type : NULL);
	if (member)
		table_add_field(table, "Offset", cell_of_unit(UNIT_BYTES, member->offset));
	if (size)
		table_add_field(table,
				object && object->class != DATA_VARIABLE ? "Largest Block" : "Size",
				cell_of_unit(UNIT_BYTES, size));
	add_text(table, "Load Object", object ? object->module_path : NULL);
}

static void add_metrics(const struct tally *tally)
{
	const uint64_t *values = data_sums_find(&tally->whole, 0);

	vector_for_each (measure, &tally->columns.measures) {
		const struct metric *metric =
			&tally->columns.model->session->metrics.items[measure->metric];
		const uint64_t value = values ? values[measure->metric] : 0;
		const uint64_t total = tally->columns.totals[measure->metric];

		table_add_field(tally->table, table_text(tally->table, "%s", metric->title),
				cell_of_unit(metric->unit, value));
		table_add_field(
			tally->table, table_text(tally->table, "Share of %s", metric->title),
			(struct cell){ CELL_PERCENT,
				       .real = total ? 100 * (double)value / (double)total : 0 });
	}
}

static int by_text(const void *left, const void *right)
{
	return strcmp(left, right);
}

/* Releases @sums. */
static void add_part(const struct tally *tally, const char *what, struct data_sums *sums,
		     size_t limit)
{
	const struct metric *metric =
		&tally->columns.model->session->metrics.items[tally->columns.sort];

	data_columns_sort(&tally->columns, sums, by_text);
	for (size_t i = 0; i < MIN(sums->list.count, limit); i++) {
		const struct data_sum *sum = sums->list.items[i];

		if (!i)
			table_add_section(
				tally->table,
				table_text(tally->table, "%s by %s%s", metric->title, what,
					   sums->list.count > limit ? ", up to the limit" : ""));
		table_add_field(tally->table, sum->subject,
				cell_of_unit(metric->unit, sum->values[tally->columns.sort]));
	}
	data_sums_deinit(sums);
}

struct error *data_single_fill(const struct model *model, const char *name, const char *choice,
			       const struct view_request *request, struct table *table)
{
	const struct data_sums none = { .width = model->session->metrics.count };
	struct tally tally = { .table = table, none, none, none, none };
	const struct data_space *space;
	struct error *err = data_space_of(model->session, &space);

	if (err)
		return err;
	subject_list found = find_subjects(space, name);
	err = choose(&found, name, choice, &tally.subject);
	vector_deinit(&found);
	if (err)
		return err;

	tally.columns = data_columns_of(model);
	tally.placer = placer_create(model->session);
	err = data_scan(model->session, NULL, take_row, &tally);
	table->style = TABLE_FIELDS;
	table_add_section(table, table_text(table, "%s", name));
	describe(&tally.subject, table);
	add_metrics(&tally);
	add_part(&tally, "object", &tally.objects, request->limit ?: USUAL_LIMIT);
	add_part(&tally, "member", &tally.members, request->limit ?: USUAL_LIMIT);
	add_part(&tally, "line", &tally.lines, request->limit ?: USUAL_LIMIT);
	data_sums_deinit(&tally.whole);
	placer_destroy(tally.placer);
	data_columns_deinit(&tally.columns);
	return err;
}
