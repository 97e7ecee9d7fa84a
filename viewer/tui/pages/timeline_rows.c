/* The timeline's rows: lanes by thread, and threads by process. */
#include "config.h"

#include <inttypes.h>

#include "collector/base/text.h"
#include "viewer/tui/pages/timeline.h"

enum {
	FEW_ROWS = 12,
	LEAST_NAME_WIDTH = 10,
};

void timeline_drop_rows(struct timeline_view *view)
{
	vector_for_each (row, &view->rows)
		free(row->name);
	vector_deinit(&view->rows);
}

static char *name_of(const struct experiment *experiment, const struct lane *lane, bool is_first)
{
	const struct stored_thread *thread = experiment_thread(experiment, lane->thread);
	AUTO_DEINIT(buffer_deinit) struct buffer name = { 0 };

	if (!is_first)
		buffer_append_string(&name, " ");
	else if (lane->thread == NO_THREAD)
		buffer_append_string(&name, "process");
	else
		buffer_printf(&name, "%" PRIu64 " %s", lane->thread,
			      thread && *thread->name ? thread->name : "thread");
	if (!lane->has_states)
		buffer_printf(&name, " %s", lane->kind->name);
	return text_printable(buffer_string(&name));
}

static int compare_rows(const void *left, const void *right)
{
	const struct timeline_row *a = left, *b = right;

	return COMPARE(b->process_weight, a->process_weight) ?: COMPARE(a->lane->experiment, b->lane->experiment) ?: COMPARE(b->thread_weight, a->thread_weight) ?: COMPARE(a->order, b->order);
}

/* Threads without CPU time, as when the clock is off, go by their events. */
static void put_busiest_first(struct timeline_view *view)
{
	AUTO_FREE uint64_t *processes = xcalloc(view->timeline.source_count, sizeof(*processes));
	uint64_t weight = 0;

	vector_for_each (row, &view->rows) {
		if (row->is_first) {
			weight = row->lane->has_states ? row->lane->cpu_time : row->lane->events;
			processes[row->lane->experiment] += weight;
		}
		row->thread_weight = row->is_heading ? UINT64_MAX : weight;
	}
	vector_for_each (row, &view->rows)
		row->process_weight = processes[row->lane->experiment];
	vector_sort(&view->rows, compare_rows);
}

static void add_row(struct timeline_view *view, struct timeline_row row)
{
	row.order = view->rows.count;
	vector_push(&view->rows, row);
	if (!row.is_heading)
		view->name_width = MAX(view->name_width, canvas_measure(row.name));
}

bool timeline_is_of_chosen_thread(const struct timeline_view *view, const struct timeline_row *row)
{
	return !row->is_heading && row->lane->experiment == view->chosen.experiment &&
	       row->lane->thread == view->chosen.thread;
}

static bool is_chosen(const struct timeline_view *view, const struct timeline_row *row)
{
	return timeline_is_of_chosen_thread(view, row) && row->lane->kind->id == view->chosen.kind;
}

static void fold(struct timeline_view *view)
{
	size_t kept = 0;

	vector_for_each (row, &view->rows) {
		if (row->is_heading || row->is_first || timeline_is_of_chosen_thread(view, row)) {
			view->rows.items[kept++] = *row;
		} else {
			view->rows.items[kept - 1].is_folded = true;
			free(row->name);
		}
	}
	view->rows.count = kept;
}

/* The first row, or that of the thread with most CPU time. */
static size_t busiest_row(const struct timeline_view *view)
{
	const struct timeline_row *rows = view->rows.items;
	size_t best = view->rows.count && rows[0].is_heading;

	for (size_t i = best; view->order != ORDER_BY_WORK && i < view->rows.count; i++)
		if (rows[i].is_first && rows[i].lane->cpu_time > rows[best].lane->cpu_time)
			best = i;
	return best;
}

void timeline_arrange(struct timeline_view *view)
{
	const struct timeline *timeline = &view->timeline;
	const struct lane *last = NULL;

	timeline_drop_rows(view);
	view->name_width = LEAST_NAME_WIDTH;
	vector_for_each (entry, &timeline->lanes) {
		const struct lane *lane = *entry;
		const struct experiment *experiment =
			timeline->session->experiments.items[lane->experiment];
		const bool opens_process = !last || last->experiment != lane->experiment;
		const bool is_first = opens_process || last->thread != lane->thread;

		/* CPU time that no thread accounts for has no place in time either. */
		if (lane->thread == NO_THREAD && lane->has_states && !opens_process)
			continue;
		if (opens_process && timeline->source_count > 1)
			add_row(view, (struct timeline_row){ lane, chart_process_name(experiment),
							     .is_heading = true });
		add_row(view, (struct timeline_row){ lane, name_of(experiment, lane, is_first),
						     .is_first = is_first });
		last = lane;
	}
	const bool is_new = view->order == ORDER_UNCHOSEN;
	if (is_new)
		view->order = view->rows.count > FEW_ROWS ? ORDER_BY_WORK : ORDER_BY_NUMBER;
	if (view->order == ORDER_BY_WORK)
		put_busiest_first(view);
	view->unfolded_count = view->rows.count;
	if (view->folds)
		fold(view);
	view->row = busiest_row(view);
	for (size_t i = 0; !is_new && i < view->rows.count; i++)
		if (is_chosen(view, &view->rows.items[i]))
			view->row = i;
}
