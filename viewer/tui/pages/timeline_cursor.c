/* The timeline's cursor in time: moving, zooming, stepping through events, and the calipers. */
#include "config.h"

#include <inttypes.h>

#include "collector/base/clock.h"
#include "collector/base/text.h"
#include "viewer/analysis/filter/criteria.h"
#include "viewer/reader/progress.h"
#include "viewer/tui/pages/timeline.h"
#include "viewer/views/stack_rows.h"

#define INTERVAL_START "TSTAMP >= "
#define INTERVAL_END " && TSTAMP < "
#define CLEARLY_MORE 1.05

static char *interval_filter(struct period interval)
{
	return xasprintf(INTERVAL_START "%" PRIu64 INTERVAL_END "%" PRIu64, interval.start,
			 interval.end);
}

bool timeline_calipers(const struct app *app, struct period *ret)
{
	const char *text = app_model(app)->session->criteria->filter ?: "";
	bool found = false;

	for (char *next; (text = strstr(text, INTERVAL_START)); text = next) {
		const uint64_t start = strtoull(text + strlen(INTERVAL_START), &next, 10);

		if (!text_starts_with(next, INTERVAL_END))
			continue;
		*ret = (struct period){ start, strtoull(next + strlen(INTERVAL_END), NULL, 10) };
		found = ret->start < ret->end;
	}
	return found;
}

/* A new interval takes the place of one that was the last step, so that it can grow too. */
static void filter_to(struct app *app, struct period interval, uint64_t precision)
{
	AUTO_FREE char *expression = interval_filter(interval);
	AUTO_FREE char *title =
		xasprintf("%s s to %s s", chart_time(interval.start, precision).text,
			  chart_time(interval.end, precision).text);
	struct period old;

	if (app->filters.count && timeline_calipers(app, &old)) {
		AUTO_FREE char *alone = interval_filter(old);
		AUTO_FREE char *joined = xasprintf(" && (%s)", alone);
		const char *last = vector_last(&app->filters).expression;

		if (text_equal(last, alone) || text_ends_with(last, joined))
			filters_undo(app);
	}
	filters_narrow(app, expression, title);
}

void timeline_set_caliper(struct app *app, struct timeline_view *view)
{
	const struct period interval = { MIN(view->caliper, view->time),
					 MAX(view->caliper, view->time) };

	view->has_caliper = !view->has_caliper;
	view->caliper = view->time;
	if (view->has_caliper)
		app_say(app, "Move to the other end and press Space again; Esc cancels");
	else if (interval.start < interval.end)
		filter_to(app, interval, MIN(view->slicing.step, NS_PER_MS));
}

static void show_event(struct timeline_view *view)
{
	table_deinit(&view->stack);
	view->frame = view->top_frame = 0;
	view->knows_event = true;
	if (view->event.exists && view->event.stack != EMPTY_STACK)
		stack_rows_add_entry(&view->stack, view->placer,
				     placer_node(view->placer, timeline_lane(view)->experiment,
						 (uint32_t)view->event.stack),
				     "");
	view->is_in_stack &= timeline_frame_count(view) > 0;
}

static bool find_event(struct app *app, const struct timeline_view *view, struct event_place from,
		       int step, struct timeline_event *ret)
{
	progress_begin();
	return !app_fail(app, timeline_next_event(&view->timeline, timeline_lane(view), from, step,
						  ret)) &&
	       ret->exists;
}

/* The event at the cursor's time or, failing that, another in its column. */
static void look_under_cursor(struct app *app, struct timeline_view *view)
{
	const struct slicing *slicing = &view->slicing;
	const uint64_t start = view->time - (view->time - slicing->start) % slicing->step;
	/* Events may overlap, so the one that ends next may not have begun. */
	const uint64_t end = timeline_end_of_event_at(timeline_lane(view), view->time);
	const bool is_past = end == view->time && timeline_lane(view)->has_states;
	const struct event_place here = { end, is_past ? UINT64_MAX : 0 };
	struct timeline_event *event = &view->event;

	event->exists =
		(find_event(app, view, here, 1, event) && event->start < start + slicing->step) ||
		(find_event(app, view, here, -1, event) && event->place.end >= start);
	show_event(view);
}

void timeline_fit_slices(struct timeline_view *view)
{
	const size_t columns = (size_t)MAX(view->plot.width, 1);
	struct slicing *slicing = &view->slicing;
	const uint64_t end = view->timeline.period.end, widest = end / columns + 1;

	view->time = MIN(view->time, end);
	view->is_zoomed &= slicing->step < widest;
	if (!view->is_zoomed)
		*slicing = (struct slicing){ .step = widest };
	slicing->count = columns;

	const uint64_t length = slicing->step * columns;
	if (view->time < slicing->start || view->time - slicing->start >= length)
		slicing->start = view->time - MIN(view->time, columns / 2 * slicing->step);
	slicing->start = MIN(slicing->start, end + 1 - MIN(end + 1, length));
}

static void scroll_to_row(struct timeline_view *view, size_t height)
{
	const bool is_headed =
		view->row && view->rows.items[view->row - 1].is_heading && height > 1;

	view->top = MIN(view->top, view->row - is_headed);
	view->top = MAX(view->top, view->row + 1 - MIN(view->row + 1, height));
	view->top = MIN(view->top, view->rows.count - MIN(view->rows.count, height));
}

void timeline_prepare(struct app *app, struct timeline_view *view)
{
	const size_t height = (size_t)MAX(view->plot.height, 1);

	timeline_fit_slices(view);
	scroll_to_row(view, height);
	if (!view->knows_event)
		look_under_cursor(app, view);
	/* Keys that have piled up cost one reading in all. */
	if (input_is_waiting())
		return;
	progress_begin();
	for (size_t i = view->top; view->is_zoomed && i < MIN(view->top + height, view->rows.count);
	     i++)
		if (app_fail(app, timeline_sharpen(&view->timeline, view->rows.items[i].lane,
						   &view->slicing)))
			view->is_zoomed = false;
	timeline_fit_slices(view);
}

void timeline_move_to(struct timeline_view *view, uint64_t time)
{
	view->time = MIN(time, view->timeline.period.end);
	view->knows_event = false;
}

void timeline_move_to_busiest(struct app *app, struct timeline_view *view)
{
	const struct lane *lane = timeline_lane(view);
	double most = 0;

	timeline_fit_slices(view);
	AUTO_FREE struct slice *slices = xcalloc(view->slicing.count, sizeof(*slices));
	timeline_slice(&view->timeline, lane, view->timeline.is_filtered ? LAYER_KEPT : LAYER_ALL,
		       &view->slicing, slices);
	for (size_t x = 0; x < view->slicing.count; x++) {
		const double work =
			lane->has_states ? slices[x].times[STATE_USER] : slices[x].events;

		if (work > CLEARLY_MORE * most) {
			most = work;
			timeline_move_to(view, view->slicing.start + x * view->slicing.step);
		}
	}
	look_under_cursor(app, view);
	if (!view->event.exists && lane->events)
		timeline_step_to_event(app, view, 1);
}

static uint64_t shifted(uint64_t time, int step, uint64_t distance)
{
	return step > 0 ? time + distance : time - MIN(time, distance);
}

void timeline_pan(struct timeline_view *view, int step)
{
	const uint64_t distance = (view->slicing.count + 1) / 2 * view->slicing.step;

	view->slicing.start = shifted(view->slicing.start, step, distance);
	timeline_move_to(view, shifted(view->time, step, distance));
}

/* The cursor stays in its column. */
void timeline_zoom(struct timeline_view *view, bool is_inwards)
{
	struct slicing *slicing = &view->slicing;
	const uint64_t column = (view->time - slicing->start) / slicing->step;

	slicing->step = is_inwards ? (slicing->step + 1) / 2 : slicing->step * 2;
	slicing->start = view->time - MIN(view->time, column * slicing->step);
	view->is_zoomed = true;
}

void timeline_zoom_to_calipers(struct app *app, struct timeline_view *view)
{
	struct period interval;

	if (!timeline_calipers(app, &interval)) {
		app_say(app, "Select an interval first: press Space at each end");
		return;
	}
	view->slicing.start = interval.start;
	view->slicing.step = (interval.end - interval.start) / view->slicing.count + 1;
	view->is_zoomed = true;
	timeline_move_to(view, interval.start);
}

void timeline_step_to_event(struct app *app, struct timeline_view *view, int step)
{
	const struct event_place here =
		view->event.exists ? view->event.place : (struct event_place){ view->time, 0 };
	struct timeline_event event;

	if (!find_event(app, view, here, step, &event)) {
		if (!app->status)
			app_say(app, "This row has no %s event", step > 0 ? "later" : "earlier");
		return;
	}
	view->event = event;
	view->time = timeline_lane(view)->has_states ? event.start : event.place.end;
	show_event(view);
}

void timeline_step_to_point(struct app *app, struct timeline_view *view, int step)
{
	const struct experiment *experiment =
		view->timeline.session->experiments.items[timeline_lane(view)->experiment];
	const struct point *found = NULL;

	vector_for_each (point, &experiment->points)
		if (COMPARE(point->time, view->time) == step && (step < 0 || !found))
			found = point;
	if (!found) {
		app_say(app, "There is no %s sample point", step > 0 ? "later" : "earlier");
		return;
	}
	timeline_move_to(view, found->time);
	app_say(app, "Sample point %" PRIu64 ": %s%s%s", found->number,
		point_cause_name(found->cause), *found->label ? ", " : "", found->label);
}

void timeline_find_event_again(struct app *app, struct timeline_view *view)
{
	const struct event_place place = view->event.place;
	const size_t frame = view->frame;

	view->event.exists =
		view->knows_event && view->event.exists && view->rows.count &&
		find_event(app, view, (struct event_place){ place.end, place.position - 1 }, 1,
			   &view->event) &&
		view->event.place.end == place.end;
	show_event(view);
	view->knows_event = view->event.exists;
	view->frame = frame < timeline_frame_count(view) ? frame : 0;
}

void timeline_move_by_column(struct timeline_view *view, int step)
{
	timeline_move_to(view, shifted(view->time, step, view->slicing.step));
}
