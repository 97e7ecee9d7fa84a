#include "config.h"

#include "viewer/views/deadlocks.h"

#include <inttypes.h>

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "viewer/analysis/deadlocks.h"
#include "viewer/views/stack_rows.h"

enum {
	NAMED_LOCKS = 3, /* in the heading of a deadlock */
};

/* What the rows of one deadlock are made with. */
struct sheet {
	struct table *table;
	struct deadlocks *deadlocks;
	const struct deadlock *deadlock;
	const struct experiment *experiment;
};

static struct sheet sheet_for(struct table *table, struct deadlocks *deadlocks, size_t index)
{
	const struct deadlock *deadlock = deadlocks->list.items[index];

	return (struct sheet){ table, deadlocks, deadlock,
			       deadlocks->names.session->experiments.items[deadlock->experiment] };
}

static const char *value_name(enum deadlock_field field, unsigned value)
{
	return deadlock_kind.fields[field].value_names[value];
}

static node_id node_of(const struct sheet *sheet, const struct deadlock_lock *lock)
{
	return lock->stack == EMPTY_STACK ? ROOT_NODE
					  : placer_node(sheet->deadlocks->names.placer,
							sheet->deadlock->experiment, lock->stack);
}

static const char *lock_text(const struct sheet *sheet, const struct deadlock_lock *lock)
{
	if (lock->mode == LOCK_MODE_JOIN)
		return table_text(sheet->table, "thread %" PRIu64, lock->address);

	AUTO_FREE char *name = deadlocks_lock_name(sheet->deadlocks, sheet->deadlock, lock);
	return table_text(sheet->table, "%s", name);
}

static void add_title(const struct deadlocks *deadlocks, struct table *table)
{
	AUTO_DEINIT(buffer_deinit) struct buffer title = { 0 };
	size_t counts[DEADLOCK_TYPE_COUNT] = { 0 };

	vector_for_each (deadlock, &deadlocks->list)
		counts[(*deadlock)->type]++;
	buffer_printf(&title, "Deadlocks: %zu actual", counts[DEADLOCK_ACTUAL]);
	if (counts[DEADLOCK_SUSPECTED])
		buffer_printf(&title, ", %zu suspected", counts[DEADLOCK_SUSPECTED]);
	if (counts[DEADLOCK_POTENTIAL] || deadlocks->has_order)
		buffer_printf(&title, ", %zu potential", counts[DEADLOCK_POTENTIAL]);
	table->title = table_text(table, "%s", buffer_string(&title));
}

static void add_notes(const struct deadlocks *deadlocks, struct table *table)
{
	bool has_unknown_stack = false;

	vector_for_each (deadlock, &deadlocks->list)
		vector_for_each (thread, &(*deadlock)->threads)
			has_unknown_stack |=
				thread->held.is_known && thread->held.stack == EMPTY_STACK;
	if (has_unknown_stack)
		vector_push(
			&table->notes,
			"Where a lock was taken is known only if `tha deadlock` (collect -r deadlock) was on then.");
	else if (!deadlocks->has_order)
		vector_push(&table->notes, "Potential deadlocks were not looked for.");
	vector_for_each (experiment, &deadlocks->names.session->experiments)
		vector_for_each (message, &(*experiment)->messages)
			if (strstr(message->text, " deadlocks "))
				vector_push(&table->notes,
					    table_text(table, "Warning: %s.", message->text));
}

static void fill_lock_cells(const struct sheet *sheet, const struct deadlock_lock *lock,
			    struct cell cells[3])
{
	if (!lock->is_known || lock->role == DEADLOCK_PRECEDES)
		return;
	cells[0] = cell_of_text(lock_text(sheet, lock));
	cells[1] = cell_of_text(value_name(DEADLOCK_FIELD_MODE, lock->mode));
	cells[2] = cell_of_text(stack_brief_place(sheet->table, sheet->deadlocks->names.placer,
						  node_of(sheet, lock)));
}

static void list_threads(const struct sheet *sheet)
{
	vector_for_each (thread, &sheet->deadlock->threads) {
		struct cell *cells = table_add_row(sheet->table, (struct row){ .name = "" });

		cells[0] = cell_of_unit(UNIT_NUMBER, sheet->deadlock->number);
		cells[1] = cell_of_text(value_name(DEADLOCK_FIELD_TYPE, sheet->deadlock->type));
		cells[2] = cell_of_unit(UNIT_NUMBER, sheet->experiment->run.pid);
		cells[3] = cell_of_unit(UNIT_NUMBER, thread->thread);
		fill_lock_cells(sheet, &thread->held, cells + 4);
		fill_lock_cells(sheet, &thread->wanted, cells + 7);
	}
}

static struct error *read_list(struct model *model, const struct view_request *request,
			       struct table *table)
{
	static const char *const columns[][2] = {
		{ "id", "ID" },
		{ "type", "Type" },
		{ "pid", "PID" },
		{ "thread", "Thread" },
		{ "held", "Holds" },
		{ "held_mode", "As" },
		{ "held_at", "Taken At" },
		{ "wanted", "Wants" },
		{ "wanted_mode", "As" },
		{ "wanted_at", "Wanted At" },
	};
	AUTO_DEINIT(deadlocks_deinit) struct deadlocks deadlocks = { 0 };
	struct error *err = deadlocks_read(model->session, &deadlocks);

	if (err)
		return err;
	table->style = TABLE_LIST;
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		vector_push(&table->columns,
			    (struct column){ columns[i][0], columns[i][1], "", false });

	const size_t shown = view_limit(request, deadlocks.list.count, table);
	for (size_t i = 0; i < shown; i++) {
		const struct sheet sheet = sheet_for(table, &deadlocks, i);

		list_threads(&sheet);
	}
	add_title(&deadlocks, table);
	add_notes(&deadlocks, table);
	return NULL;
}

/* It comes last in a caption, where a narrow screen cuts it off. */
static void append_identity(const struct sheet *sheet, uint64_t id, struct buffer *text)
{
	const struct stored_thread *thread = experiment_thread(sheet->experiment, id);

	if (thread)
		buffer_printf(text, " (LWP %" PRIu64 "%s%s)", thread->tid,
			      *thread->name ? ", " : "", thread->name);
}

static const char *verb_of(const struct sheet *sheet, const struct deadlock_lock *lock)
{
	const bool is_past = sheet->deadlock->type == DEADLOCK_POTENTIAL;

	if (lock->role == DEADLOCK_PRECEDES)
		return "is first in line for";
	if (lock->role == DEADLOCK_HOLDS)
		return is_past ? "held" : "holds";
	return lock->mode == LOCK_MODE_JOIN ? "waits to join" : is_past ? "wanted" : "wants";
}

static void add_caption(const struct sheet *sheet, node_id node, const char *text)
{
	stack_rows_add_stack(sheet->table, sheet->deadlocks->names.placer, node,
			     table_text(sheet->table, "%s", text));
}

static void add_lock(const struct sheet *sheet, uint64_t thread, const struct deadlock_lock *lock)
{
	static const char *const manners[LOCK_MODE_COUNT] = { "", " for reading", " for writing",
							      "" };
	AUTO_DEINIT(buffer_deinit) struct buffer caption = { 0 };

	if (!lock->is_known)
		return;
	buffer_printf(&caption, "Thread %" PRIu64 " %s %s%s", thread, verb_of(sheet, lock),
		      lock_text(sheet, lock), manners[lock->mode]);
	append_identity(sheet, thread, &caption);
	if (lock->stack == EMPTY_STACK)
		buffer_append_string(&caption, "; the stack cannot be known");
	add_caption(sheet, lock->role == DEADLOCK_PRECEDES ? ROOT_NODE : node_of(sheet, lock),
		    buffer_string(&caption));
}

static void add_suspicion(const struct sheet *sheet, uint64_t lost_owner)
{
	AUTO_FREE char *gone = xasprintf(
		"Its holder, LWP %" PRIu64 ", has ended or stayed behind at a fork", lost_owner);

	add_caption(sheet, ROOT_NODE,
		    lost_owner
			    ? gone
			    : "Readers hold it; who they are, and their stacks, cannot be known");
}

static const char *heading_of(const struct sheet *sheet)
{
	const struct deadlock *deadlock = sheet->deadlock;
	const size_t count = deadlock->threads.count, named = MIN(count, (size_t)NAMED_LOCKS);
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };

	buffer_printf(&text, "Deadlock #%zu (%s) on ", deadlock->number,
		      value_name(DEADLOCK_FIELD_TYPE, deadlock->type));
	for (size_t i = 0; i < named; i++)
		buffer_printf(
			&text, "%s%s",
			!i		 ? ""
			: i + 1 == count ? " and "
					 : ", ",
			lock_text(sheet, &deadlock->threads.items[(i + count - 1) % count].wanted));
	if (count > named)
		buffer_printf(&text, " and %zu more", count - named);
	if (sheet->deadlocks->names.session->experiments.count > 1)
		buffer_printf(&text, ", in process %" PRIu64 " (%s)", sheet->experiment->run.pid,
			      path_base(sheet->experiment->run.executable));
	return table_text(sheet->table, "%s", buffer_string(&text));
}

static void add_detail(const struct sheet *sheet, text_list *filters)
{
	const struct deadlock *deadlock = sheet->deadlock;
	struct table *table = sheet->table;
	struct cell *cells = stack_rows_add_entry(table, sheet->deadlocks->names.placer, ROOT_NODE,
						  heading_of(sheet));

	cells[0] = cell_of_unit(UNIT_NUMBER, deadlock->threads.count);
	cells[1] = cell_of_unit(UNIT_NANOSECONDS, deadlock->time);
	vector_extend(filters, table->rows.count - 1);
	vector_push(filters, table_text(table, "DID == %" PRIu64 " && EXPID == %zu",
					deadlock->stored_id, deadlock->experiment + 1));
	vector_for_each (thread, &deadlock->threads) {
		add_lock(sheet, thread->thread, &thread->held);
		add_lock(sheet, thread->thread, &thread->wanted);
		if (deadlock->type == DEADLOCK_SUSPECTED)
			add_suspicion(sheet, thread->lost_owner);
	}
}

struct error *deadlocks_build(struct model *model, const struct view_request *request,
			      struct table *table, text_list *filters)
{
	AUTO_DEINIT(deadlocks_deinit) struct deadlocks deadlocks = { 0 };
	struct error *err = deadlocks_read(model->session, &deadlocks);

	if (err)
		return err;
	stack_rows_add_column(table, "threads", "Threads", UNIT_NUMBER);
	stack_rows_add_column(table, "time", "Seen At", UNIT_NANOSECONDS);

	const size_t count = deadlocks.list.count;
	const size_t shown = request->entry ? count : view_limit(request, count, table);
	for (size_t i = 0; i < shown; i++) {
		const struct sheet sheet = sheet_for(table, &deadlocks, i);

		if (!request->entry || request->entry == sheet.deadlock->number)
			add_detail(&sheet, filters);
	}
	if (request->entry && !table->rows.count)
		return error_new("there is no deadlock %zu; `deadlocks` lists them",
				 request->entry);
	add_title(&deadlocks, table);
	add_notes(&deadlocks, table);
	return NULL;
}

static struct error *read_details(struct model *model, const struct view_request *request,
				  struct table *table)
{
	text_list filters = { 0 };
	struct error *err = deadlocks_build(model, request, table, &filters);

	vector_deinit(&filters);
	return err;
}

const struct view_ops deadlock_list_view = { .read = read_list };
const struct view_ops deadlock_detail_view = { .read = read_details };
