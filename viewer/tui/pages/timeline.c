/* What each thread did when: the page, and its keys. */
#include "config.h"

#include "viewer/tui/pages/timeline.h"

#include <inttypes.h>

#include "viewer/analysis/filter/criteria.h"
#include "viewer/tui/list.h"
#include "viewer/tui/pages.h"

enum {
	WHEEL_ROWS = 3
};

/* Every timeline in the history is this one: it is large, and the user's place in it should stay.
 */
static struct timeline_view shared;
static size_t sharers;

struct timeline_page {
	struct page page;
	bool is_sharer;
};

static void select_row(struct timeline_view *view, long wanted)
{
	size_t row = (size_t)MIN(MAX(wanted, 0), (long)view->rows.count - 1);

	if (view->rows.items[row].is_heading)
		row = row && row + 1 == view->row ? row - 1 : row + 1;
	view->knows_event &= row == view->row;
	view->row = row;

	const struct lane *lane = timeline_lane(view);
	const int64_t thread = lane->thread == NO_THREAD ? UNKNOWN_VALUE : (int64_t)lane->thread;
	view->chosen = (struct lane_key){ lane->experiment, lane->thread, lane->kind->id };
	if (view->rows.items[row].is_folded)
		timeline_arrange(view);
	free(view->filter);
	free(view->filter_title);
	view->filter = view->timeline.source_count > 1
			       ? xasprintf("EXPID == %zu && THRID == %" PRId64,
					   lane->experiment + 1, thread)
			       : xasprintf("THRID == %" PRId64, thread);
	view->filter_title = lane->thread == NO_THREAD ? xstrdup("the events of no thread")
			     : view->timeline.source_count > 1
				     ? xasprintf("thread %" PRId64 " of process %zu", thread,
						 lane->experiment + 1)
				     : xasprintf("thread %" PRId64, thread);
}

static void arrange(struct timeline_view *view)
{
	timeline_arrange(view);
	if (view->rows.count)
		select_row(view, (long)view->row);
}

static struct error *fill(struct page *page)
{
	struct timeline_page *self = (struct timeline_page *)page;
	const struct session *session = app_model(page->app)->session;
	struct timeline_view *view = &shared;

	sharers += !self->is_sharer;
	self->is_sharer = true;
	if (view->version == page->app->version)
		return NULL;
	view->version = 0;
	placer_destroy(view->placer);
	view->placer = placer_create(session);

	struct error *err = timeline_build(&view->timeline, session);
	if (err)
		return err;
	arrange(view);
	view->version = page->app->version;
	timeline_fit_slices(view);
	timeline_find_event_again(page->app, view);
	return NULL;
}

static void deinit(struct page *page)
{
	if (!((struct timeline_page *)page)->is_sharer || --sharers)
		return;
	timeline_drop_rows(&shared);
	timeline_deinit(&shared.timeline);
	placer_destroy(shared.placer);
	table_deinit(&shared.stack);
	free(shared.filter);
	free(shared.filter_title);
	shared = (struct timeline_view){ 0 };
}

static void draw(struct page *page, const struct canvas *canvas)
{
	timeline_draw(page, &shared, canvas);
}

static void select_frame(struct timeline_view *view, long frame)
{
	view->frame = (size_t)MAX(MIN(frame, (long)timeline_frame_count(view) - 1), 0);
	view->is_in_stack = timeline_frame_count(view) > 0;
}

static void activate(struct page *page, struct timeline_view *view)
{
	if (view->is_in_stack)
		app_open(page->app, &callers_page);
	else
		select_frame(view, 0);
}

static bool handle_mouse(struct page *page, struct timeline_view *view, const struct input *input)
{
	const int wheel = (input->key == INPUT_WHEEL_DOWN) - (input->key == INPUT_WHEEL_UP);
	int y, x;

	if (canvas_holds(&view->frames, input, &y, &x)) {
		select_frame(view, wheel ? (long)view->frame + wheel : (long)view->top_frame + y);
		if (is_activation(input))
			activate(page, view);
		return true;
	}
	view->is_in_stack = false;
	if (canvas_holds(&view->names, input, &y, &x)) {
		select_row(view, wheel ? (long)view->row + (long)wheel * WHEEL_ROWS
				       : (long)view->top + y);
		return true;
	}
	const bool is_on_axis = canvas_holds(&view->axis, input, &y, &x);
	if (!is_on_axis && !canvas_holds(&view->plot, input, &y, &x))
		return false;
	if (is_on_axis && wheel) {
		timeline_pan(view, wheel);
		return true;
	}
	timeline_move_to(view, view->slicing.start + (uint64_t)x * view->slicing.step);
	if (wheel)
		timeline_zoom(view, wheel < 0);
	else if (is_on_axis)
		timeline_set_caliper(page->app, view);
	else
		select_row(view, (long)view->top + y);
	return true;
}

static bool handle_motion(struct timeline_view *view, enum motion motion)
{
	const long height = MAX((view->is_in_stack ? view->frames : view->plot).height, 1);

	if (motion == MOTION_LEFT || motion == MOTION_RIGHT)
		timeline_move_by_column(view, motion == MOTION_RIGHT ? 1 : -1);
	else if (motion && view->is_in_stack)
		select_frame(view, (long)view->frame + motion_rows(motion, height, INT32_MAX));
	else if (motion)
		select_row(view, (long)view->row + motion_rows(motion, height, INT32_MAX));
	return motion != MOTION_NONE;
}

static bool back_out(struct timeline_view *view)
{
	bool *mode = view->is_in_stack ? &view->is_in_stack : &view->has_caliper;
	const bool was_on = *mode;

	*mode = false;
	return was_on;
}

static void switch_order(struct app *app, struct timeline_view *view)
{
	view->order = view->order == ORDER_BY_WORK ? ORDER_BY_NUMBER : ORDER_BY_WORK;
	arrange(view);
	select_row(view, 0);
	view->knows_event = false;
	app_say(app, view->order == ORDER_BY_WORK ? "The busiest threads come first"
						  : "Threads are in the order of their numbers");
}

static bool handle_input(struct page *page, struct timeline_view *view, const struct input *input)
{
	const int key = input->key;

	if (is_mouse(key))
		return handle_mouse(page, view, input);
	switch (key) {
	case '+':
	case '=':
	case '-':
		timeline_zoom(view, key != '-');
		break;
	case '0':
		view->is_zoomed = false;
		break;
	case 'z':
		timeline_zoom_to_calipers(page->app, view);
		break;
	case '<':
	case '>':
		timeline_pan(view, key == '>' ? 1 : -1);
		break;
	case '^':
	case '$':
		timeline_move_to(view, key == '^' ? 0 : UINT64_MAX);
		break;
	case ',':
	case '.':
		timeline_step_to_event(page->app, view, key == '.' ? 1 : -1);
		break;
	case '{':
	case '}':
		timeline_step_to_point(page->app, view, key == '}' ? 1 : -1);
		break;
	case ' ':
		timeline_set_caliper(page->app, view);
		break;
	case 'x':
		switch_order(page->app, view);
		break;
	case '*':
		view->folds = !view->folds;
		arrange(view);
		app_say(page->app, "Traced events are shown for %s",
			view->folds ? "the selected thread" : "every thread");
		break;
	case 'P':
	case 'U':
		app_open(page->app, key == 'P' ? &samples_page : &usage_page);
		break;
	case 'I':
	case 'X':
		app_open(page->app, key == 'I' ? &threads_page : &statistics_page);
		break;
	case INPUT_ENTER:
		activate(page, view);
		break;
	case INPUT_ESCAPE:
		return back_out(view);
	default:
		return handle_motion(view, input_motion(key));
	}
	return true;
}

static bool handle(struct page *page, const struct input *input)
{
	struct app *app = page->app;

	if (!shared.rows.count || !handle_input(page, &shared, input))
		return false;
	/* The next key may be there before this one is drawn. */
	if (shared.version == app->version && app_page(app)->ops == &timeline_page)
		timeline_prepare(app, &shared);
	return true;
}

static void tell_focus(const struct page *page, struct focus *focus)
{
	const struct timeline_view *view = &shared;
	const struct model *model = app_model(page->app);

	if (view->rows.count && !view->is_in_stack) {
		focus->filter = view->filter;
		focus->filter_title = view->filter_title;
	}
	if (!view->is_in_stack || !view->knows_event)
		return;

	const struct row *frame = timeline_frame(view, view->frame);
	const struct location *location =
		symbols_location(model->session->symbols, frame->location);
	/* Other pages know only the functions of the profile, which the filter may have left out.
	 */
	if (!model->labels || !model_label(model, frame->function))
		return;
	*focus = (struct focus){ frame->function, location->source.line, location->source.file,
				 .address = location->address };
}

static bool search(struct page *page UNUSED, const regex_t *pattern, int step)
{
	struct timeline_view *view = &shared;
	const size_t count = view->is_in_stack ? timeline_frame_count(view) : view->rows.count;
	size_t at = (view->is_in_stack ? view->frame : view->row) + count + (size_t)step;

	for (size_t tried = 0; tried < count; tried++, at += count + (size_t)(step ?: 1)) {
		at %= count;
		if (regexec(pattern,
			    view->is_in_stack ? timeline_frame(view, at)->name
					      : view->rows.items[at].name,
			    0, NULL, 0) != 0)
			continue;
		(view->is_in_stack ? select_frame : select_row)(view, (long)at);
		return true;
	}
	return false;
}

/* Imported profiles have sums, and no times. */
static bool is_offered(const struct page_ops *ops UNUSED, const struct model *model)
{
	vector_for_each (experiment, &model->session->experiments)
		vector_for_each (chunk, &(*experiment)->event_chunks)
			if (chunk->header.last_time && !experiment_setting(*experiment, "import"))
				return true;
	return false;
}

const struct page_ops timeline_page = {
	.name = "timeline",
	.title = "Timeline",
	.summary = "what each thread did when",
	.key = 'T',
	.keys =
		(const struct key_help[]){
			{ "+ -", "zoom in or out; also the wheel", "zoom" },
			{ "0, z", "show the whole run; the selected interval", NULL },
			{ "< >, ^ $", "pan; go to the start or the end", NULL },
			{ ", .", "the previous or next event of this row", "event" },
			{ "{ }", "the previous or next sample point", NULL },
			{ "Space", "set a caliper, as a click on the axis does; two filter",
			  "interval" },
			{ "Enter", "go into the call stack, and from there to the callers",
			  "stack" },
			{ "*", "the traced events of every thread, or of this one", NULL },
			{ "x", "the busiest threads first, or by number", NULL },
			{ "P, U", "the samples between the points; charts of usage", NULL },
			{ "I, X", "threads and other index objects; execution statistics", NULL },
			{ 0 },
		},
	.size = sizeof(struct timeline_page),
	.is_offered = is_offered,
	.needs_times = true,
	.fill = fill,
	.deinit = deinit,
	.draw = draw,
	.handle = handle,
	.tell_focus = tell_focus,
	.search = search,
};
