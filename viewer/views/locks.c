#include "config.h"

#include "viewer/views/locks.h"

#include <inttypes.h>

#include "collector/base/clock.h"
#include "collector/base/text.h"
#include "viewer/analysis/locks.h"
#include "viewer/views/stack_rows.h"

enum {
	LISTED_STACKS = 5, /* of holders, and of waiters */
	LISTED_THREADS = 4,
};

static const char *lock_text(struct lock_report *report, const struct lock *lock,
			     struct table *table)
{
	AUTO_FREE char *name = lock_name(report, lock);

	return table_text(table, "%s", name);
}

static void note_threshold(const struct session *session, struct table *table)
{
	uint64_t highest = 0, value;

	vector_for_each (experiment, &session->experiments)
		vector_for_each (setting, &(*experiment)->settings)
			if (text_equal(setting->name, SYNC_THRESHOLD_SETTING) &&
			    text_to_unsigned(setting->value, UINT64_MAX, &value))
				highest = MAX(highest, value);
	if (highest > INT64_MAX)
		vector_push(&table->notes, "No wait was recorded while the threshold was off.");
	else if (highest)
		vector_push(&table->notes,
			    table_text(table,
				       "Waits under the threshold of %.10g us were not recorded.",
				       (double)highest / NS_PER_US));
}

static void add_ranked(struct table *table, const struct lock *lock, uint64_t total, struct row row)
{
	struct cell *cells = table_add_row(table, row);

	cells[0] = cell_of_unit(UNIT_NANOSECONDS, lock->time);
	cells[1] = (struct cell){ CELL_PERCENT,
				  .real = total ? 100.0 * (double)lock->time / (double)total : 0 };
	cells[2] = cell_of_unit(UNIT_NUMBER, lock->count);
	cells[3] = cell_of_unit(UNIT_NANOSECONDS, lock->longest);
	cells[4] = cell_of_unit(UNIT_NUMBER, lock->timeouts);
	cells[5] = cell_of_unit(UNIT_NUMBER, lock->open_waits.count);
	if (lock->type)
		cells[6] = cell_of_text(lock->type);
}

/* Where the locks of the group that starts at @first end, and where the limit ends them. */
struct group_span {
	size_t end, shown_end;
};

static struct group_span span_from(const struct lock_report *report, size_t first,
				   const struct view_request *request, struct table *table)
{
	struct lock *const *locks = report->locks.items;
	const size_t omitted = table->omitted;
	size_t end = first;

	while (end < report->locks.count && locks[end]->group == locks[first]->group)
		end++;
	const size_t shown = view_limit(request, end - first, table);
	table->omitted += omitted;
	return (struct group_span){ end, first + shown };
}

static const char *filter_of(const struct lock *lock, struct table *table)
{
	if (!lock->size)
		return table_text(table, "STYPE == join && EXPID == %zu", lock->experiment + 1);
	return table_text(table, "SOBJ == 0x%" PRIx64 " && EXPID == %zu", lock->address,
			  lock->experiment + 1);
}

static void add_group(struct lock_report *report, size_t first, struct group_span span,
		      struct table *table, text_list *filters)
{
	static const char *const names[LOCK_GROUP_COUNT] = {
		[LOCKS_CONTENDED] = "<Total contention>",
		[LOCKS_COUNTING] = "<Total semaphores and barriers>",
		[LOCKS_IDLE] = "<Total idle waits>",
	};
	struct lock *const *locks = report->locks.items;
	struct lock sum = { 0 };

	for (size_t i = first; i < span.end; i++) {
		sum.time += locks[i]->time;
		sum.count += locks[i]->count;
		sum.longest = MAX(sum.longest, locks[i]->longest);
		sum.timeouts += locks[i]->timeouts;
		sum.open_waits.count += locks[i]->open_waits.count;
	}
	add_ranked(table, &sum, sum.time,
		   (struct row){ names[locks[first]->group], .opens_section = true });
	for (size_t i = first; i < span.shown_end; i++) {
		const struct profile *profile = placer_profile(report->placer);
		const node_id waiter = locks[i]->waiters.list.count
					       ? locks[i]->waiters.list.items[0].node
					       : ROOT_NODE;
		const function_id function =
			profile->nodes.items[stack_program_node(profile, waiter)].function;

		add_ranked(
			table, locks[i], sum.time,
			(struct row){ lock_text(report, locks[i], table), .function = function });
		vector_extend(filters, table->rows.count - 1);
		vector_push(filters, filter_of(locks[i], table));
	}
}

struct error *locks_build(struct model *model, const struct view_request *request,
			  struct table *table, text_list *filters)
{
	static const struct column columns[] = {
		{ "sync", "Wait Time", "sec.", true },
		{ "%sync", NULL, "%", false },
		{ "syncn", "Waits", "", false },
		{ "longest", "Longest Wait", "sec.", false },
		{ "timeouts", "Timed Out", "", false },
		{ "waiting", "Still Waiting", "", false },
		{ "type", "Type", "", false },
	};
	AUTO_DEINIT(lock_report_deinit) struct lock_report report = { 0 };
	struct error *err = lock_report_read(model->session, &report);

	if (err)
		return err;
	table->title = "Synchronization objects sorted by wait time";
	table_add_columns(table, columns, ARRAY_SIZE(columns));
	if (!report.locks.count || report.locks.items[0]->group != LOCKS_CONTENDED)
		add_ranked(table, &(struct lock){ 0 }, 0,
			   (struct row){ .name = "<Total contention>" });
	for (size_t first = 0; first < report.locks.count;) {
		const struct group_span span = span_from(&report, first, request, table);

		add_group(&report, first, span, table, filters);
		first = span.end;
	}
	note_threshold(model->session, table);
	return NULL;
}

static struct error *read_ranking(struct model *model, const struct view_request *request,
				  struct table *table)
{
	text_list filters = { 0 };
	struct error *err = locks_build(model, request, table, &filters);

	vector_deinit(&filters);
	return err;
}

/* What the stacks of one lock are added with. */
struct detail {
	struct table *table;
	const struct placer *placer;
	const struct experiment *experiment;
};

static void append_thread(const struct detail *detail, uint64_t id, struct buffer *text)
{
	const struct stored_thread *thread = experiment_thread(detail->experiment, id);

	buffer_printf(text, "%" PRIu64, id);
	if (thread && *thread->name)
		buffer_printf(text, " (%s)", thread->name);
}

/* Returns the caption's cells. */
static struct cell *add_stack(const struct detail *detail, node_id node, struct buffer *caption,
			      uint64_t time)
{
	struct table *table = detail->table;
	const size_t first = table->cells.count;

	stack_rows_add_stack(table, detail->placer, node,
			     table_text(table, "%s", buffer_string(caption)));
	table->cells.items[first] = cell_of_unit(UNIT_NANOSECONDS, time);
	return &table->cells.items[first];
}

static void add_sites(const struct detail *detail, const struct lock_sites *sites, bool are_holders)
{
	AUTO_DEINIT(buffer_deinit) struct buffer caption = { 0 };
	uint64_t rest = 0;

	for (size_t i = 0; i < MIN(sites->list.count, LISTED_STACKS); i++) {
		const struct lock_site *site = &sites->list.items[i];
		const size_t threads = site->threads.count;

		caption.size = 0;
		buffer_printf(&caption, "%s by %s", are_holders ? "Held" : "Awaited",
			      threads > 1 ? "threads "
			      : threads	  ? "thread "
					  : "an unknown thread");
		for (size_t j = 0; j < MIN(threads, LISTED_THREADS); j++) {
			buffer_append_string(&caption, j ? ", " : "");
			append_thread(detail, site->threads.items[j], &caption);
		}
		if (threads > LISTED_THREADS)
			buffer_printf(&caption, " and %zu more", threads - LISTED_THREADS);
		add_stack(detail, site->node, &caption, site->time)[are_holders ? 2 : 1] =
			cell_of_unit(UNIT_NUMBER, site->count);
	}
	for (size_t i = LISTED_STACKS; i < sites->list.count; i++)
		rest += sites->list.items[i].time;
	if (sites->list.count <= LISTED_STACKS)
		return;
	caption.size = 0;
	buffer_printf(&caption, "%s in %zu more stacks", are_holders ? "Held" : "Awaited",
		      sites->list.count - LISTED_STACKS);
	add_stack(detail, ROOT_NODE, &caption, rest);
}

static void add_open_wait(const struct detail *detail, const struct open_wait *wait)
{
	AUTO_DEINIT(buffer_deinit) struct buffer caption = { 0 };
	uint64_t owner = NO_THREAD;

	vector_for_each (thread, &detail->experiment->threads)
		if (thread->tid == wait->owner)
			owner = thread->id;
	buffer_append_string(&caption, "Still awaited by thread ");
	append_thread(detail, wait->thread, &caption);
	if (wait->owner && owner != NO_THREAD) {
		buffer_append_string(&caption, " and held by thread ");
		append_thread(detail, owner, &caption);
	} else if (wait->owner) {
		buffer_printf(&caption, " and held by LWP %" PRIu64, wait->owner);
	}
	add_stack(detail, wait->node, &caption, wait->time);
}

static void add_detail(struct lock_report *report, const struct lock *lock, struct table *table)
{
	const struct detail detail = { table, report->placer,
				       report->session->experiments.items[lock->experiment] };
	struct cell *cells = stack_rows_add_entry(table, report->placer, ROOT_NODE,
						  lock_text(report, lock, table));

	cells[0] = cell_of_unit(UNIT_NANOSECONDS, lock->time);
	cells[1] = cell_of_unit(UNIT_NUMBER, lock->count);
	cells[3] = cell_of_text(lock->type);
	add_sites(&detail, &lock->holders, true);
	add_sites(&detail, &lock->waiters, false);
	for (size_t i = 0; lock->group != LOCKS_IDLE && i < lock->open_waits.count; i++)
		add_open_wait(&detail, &lock->open_waits.items[i]);
}

static struct error *read_stacks(struct model *model, const struct view_request *request,
				 struct table *table)
{
	AUTO_DEINIT(lock_report_deinit) struct lock_report report = { 0 };
	struct error *err = lock_report_read(model->session, &report);

	if (err)
		return err;
	table->title = "Where each object was released while others waited, and where they waited";
	stack_rows_add_column(table, "sync", "Wait Time", UNIT_NANOSECONDS);
	stack_rows_add_column(table, "syncn", "Waits", UNIT_NUMBER);
	stack_rows_add_column(table, "releases", "Releases", UNIT_NUMBER);
	stack_rows_add_column(table, "type", "Type", UNIT_NUMBER);
	for (size_t first = 0; first < report.locks.count;) {
		const struct group_span span = span_from(&report, first, request, table);

		for (size_t i = first; i < span.shown_end; i++)
			add_detail(&report, report.locks.items[i], table);
		first = span.end;
	}
	return NULL;
}

const struct view_ops locks_view = { .read = read_ranking };
const struct view_ops lock_stacks_view = { .read = read_stacks };
