/* Draws the timeline: the axis, the sample points, the lanes and their legend. */
#include "config.h"

#include "viewer/tui/pages/timeline.h"

/* Below a full cell, so that rows stay apart. */
#define FULL_LEVEL 0.875
/* A thread that is awake for less of a column is shown asleep. */
#define LEAST_AWAKE 0.02

enum {
	MARGIN = 1,
	LINES_FOR_AXIS = 3,
	LINES_FOR_POINTS = 6,
	LINES_FOR_PANEL = 12,
	LEAST_PANEL = 7,
	MANY_EVENTS = 100,
};

struct mark {
	const char *text; /* NULL where there is nothing */
	struct paint paint;
};

struct drawing {
	struct app *app;
	struct timeline_view *view;
	struct slice *slices[LAYER_COUNT];
	int cursor, caliper;	 /* their columns; -1 for none */
	unsigned states, causes; /* a bit for each that is shown */
	bool has_marks, has_pause;
	struct slice under_cursor;
	uint64_t grain;
};

static const struct experiment *experiment_of(const struct timeline_view *view,
					      const struct lane *lane)
{
	return view->timeline.session->experiments.items[lane->experiment];
}

/* Cut to one column outside on each side. */
static int column_of(const struct slicing *slicing, uint64_t time)
{
	return time < slicing->start
		       ? -1
		       : (int)MIN((time - slicing->start) / slicing->step, slicing->count);
}

/* The colour is of the longest state, and the height is the share of the time not asleep. */
static struct mark state_mark(struct drawing *drawing, const struct slice *slice)
{
	const double step = (double)drawing->view->slicing.step;
	enum thread_state longest = STATE_USER;
	double awake = 0;

	for (enum thread_state state = 0; state < STATE_COUNT; state++) {
		if (state == STATE_SLEEP)
			continue;
		awake += slice->times[state];
		if (slice->times[state] > slice->times[longest])
			longest = state;
	}
	if (awake + slice->times[STATE_SLEEP] <= 0)
		return (struct mark){ 0 };
	if (awake < LEAST_AWAKE * slice->times[STATE_SLEEP])
		longest = STATE_SLEEP;
	drawing->states |= 1U << longest;
	return (struct mark){ chart_state_glyph(longest, MIN(awake / step, 1) * FULL_LEVEL),
			      theme_ink(chart_state_hue(longest)) };
}

static const char *event_glyph(double events)
{
	return events >= MANY_EVENTS ? glyph("\u25cf", "@")
	       : events > 1	     ? glyph("\u2022", "*")
				     : glyph("\u00b7", ".");
}

static struct mark mark_of(struct drawing *drawing, const struct lane *lane,
			   const struct slice *slice)
{
	static const enum hue hues[] = { HUE_MAGENTA, HUE_ORANGE, HUE_CYAN, HUE_YELLOW };

	if (lane->has_states)
		return state_mark(drawing, slice);
	drawing->has_marks = true;
	return (struct mark){ slice->events > 0	 ? event_glyph(slice->events)
			      : slice->is_passed ? glyph("\u2500", "-")
						 : NULL,
			      theme_ink(hues[lane->kind->id % ARRAY_SIZE(hues)]) };
}

/* Not every terminal can dim. */
static struct mark faded(struct mark mark, const struct lane *lane)
{
	const bool is_asleep = mark.paint.foreground == theme_ink(HUE_GREY).foreground;

	if (mark.text && lane->has_states && theme_has_colour() && !is_asleep)
		mark.text = glyph("\u2591", mark.text);
	mark.paint.attributes |= PAINT_DIM;
	return mark;
}

static const char *pause_glyph(void)
{
	return glyph("\u2571", "/");
}

static void draw_pauses(struct drawing *drawing, const struct experiment *experiment,
			const struct canvas *line)
{
	const struct slicing *slicing = &drawing->view->slicing;
	uint64_t since = UINT64_MAX;

	vector_for_each (point, &experiment->points) {
		const bool is_last = point == &vector_last(&experiment->points);

		if (point->cause == CAUSE_PAUSE)
			since = MIN(since, point->time);
		if (since == UINT64_MAX || (point->cause != CAUSE_RESUME && !is_last))
			continue;
		const int from = column_of(slicing, since), to = column_of(slicing, point->time);
		canvas_fill(line, 0, from, to - from, theme_style(STYLE_FAINT), pause_glyph());
		drawing->has_pause |= from < to;
		since = UINT64_MAX;
	}
}

static void draw_lane(struct drawing *drawing, const struct lane *lane, bool is_selected,
		      const struct canvas *line)
{
	struct timeline_view *view = drawing->view;
	const struct timeline *timeline = &view->timeline;

	for (enum layer layer = 0; layer < LAYER_COUNT; layer++) {
		const uint64_t grain = timeline_slice(timeline, lane, layer, &view->slicing,
						      drawing->slices[layer]);

		drawing->grain = MAX(drawing->grain, grain);
	}
	draw_pauses(drawing, experiment_of(view, lane), line);
	for (int x = 0; x < line->width; x++) {
		struct mark mark = mark_of(drawing, lane, &drawing->slices[LAYER_KEPT][x]);

		if (!mark.text) {
			mark = mark_of(drawing, lane, &drawing->slices[LAYER_ALL][x]);
			if (timeline->is_filtered)
				mark = faded(mark, lane);
		}
		if (x == drawing->cursor && is_selected && lane->has_states)
			drawing->under_cursor = drawing->slices[LAYER_ALL][x];
		if (x == drawing->cursor && is_selected)
			mark = (struct mark){ glyph("\u25c6", "X"), theme_style(STYLE_ACTIVE_TAB) };
		else if (x == drawing->cursor || x == drawing->caliper)
			mark = (struct mark){ glyph("\u2502", "|"),
					      theme_style(x == drawing->cursor ? STYLE_STRONG
									       : STYLE_KEY) };
		if (mark.text)
			canvas_fill(line, 0, x, 1, mark.paint, mark.text);
	}
}

static void draw_name(const struct drawing *drawing, size_t index, const struct canvas *line)
{
	const struct timeline_view *view = drawing->view;
	const struct timeline_row *row = &view->rows.items[index];
	const regex_t *pattern = drawing->app->pattern;
	const bool matches = pattern && regexec(pattern, row->name, 0, NULL, 0) == 0;
	struct paint paint = theme_style(matches	 ? STYLE_MATCH
					 : row->is_first ? STYLE_PLAIN
							 : STYLE_FAINT);

	if (index == view->row) {
		paint = view->is_in_stack ? theme_style(STYLE_STRONG) : theme_selected(paint);
		canvas_fill(line, 0, 0, line->width, paint, " ");
		canvas_fill(line, 0, 0, 1, paint, ">");
	}
	const int end = canvas_put(line, 0, MARGIN, paint, row->name);
	if (row->is_folded)
		canvas_fill(line, 0, end + 1, 1, theme_style(STYLE_FAINT), glyph("\u25b8", "+"));
}

static void draw_rows(struct drawing *drawing, const struct canvas *area)
{
	struct timeline_view *view = drawing->view;

	for (int y = 0; y < area->height && view->top + (size_t)y < view->rows.count; y++) {
		const size_t index = view->top + (size_t)y;
		const struct timeline_row *row = &view->rows.items[index];
		const struct canvas name =
			canvas_part(&view->names, y, 0, 1, view->names.width - 1);
		const struct canvas plot = canvas_part(&view->plot, y, 0, 1, view->plot.width);

		if (row->is_heading) {
			canvas_rule(area, y, row->name);
			continue;
		}
		draw_name(drawing, index, &name);
		draw_lane(drawing, row->lane, index == view->row, &plot);
	}
}

static void draw_axis(const struct drawing *drawing, const struct canvas *line)
{
	const struct timeline_view *view = drawing->view;
	const struct canvas corner = canvas_part(line, 0, 0, 1, view->names.width - 1);
	const struct canvas axis = canvas_part(line, 0, view->names.width, 1, view->plot.width);

	canvas_printf(&corner, 0, MARGIN, theme_style(STYLE_STRONG), "%s s",
		      chart_time(view->time, view->slicing.step).text);
	chart_axis(&axis, &view->slicing);
}

static void draw_calipers(const struct drawing *drawing, const struct canvas *line)
{
	const struct slicing *slicing = &drawing->view->slicing;
	const struct paint paint = theme_block(HUE_YELLOW, 1);
	struct period interval;

	if (timeline_calipers(drawing->app, &interval)) {
		canvas_fill(line, 0, column_of(slicing, interval.start), 1, paint, "[");
		canvas_fill(line, 0, column_of(slicing, interval.end - 1), 1, paint, "]");
	}
	canvas_fill(line, 0, drawing->caliper, 1, paint,
		    drawing->caliper <= drawing->cursor ? "[" : "]");
}

static void draw_points(struct drawing *drawing, const struct canvas *line)
{
	const struct timeline_view *view = drawing->view;
	const struct experiment *experiment = experiment_of(view, timeline_lane(view));
	const struct canvas corner = canvas_part(line, 0, 0, 1, view->names.width - 1);
	const struct canvas points = canvas_part(line, 0, view->names.width, 1, view->plot.width);
	const uint64_t distance = MAX(view->time, view->caliper) - MIN(view->time, view->caliper);

	if (view->has_caliper)
		canvas_printf(&corner, 0, MARGIN, theme_style(STYLE_KEY), "%s%s",
			      view->time < view->caliper ? "-" : "+",
			      chart_amount(UNIT_NANOSECONDS, (double)distance).text);
	else
		canvas_put(&corner, 0, MARGIN, theme_style(STYLE_FAINT), "samples");
	chart_points(&points, &view->slicing, experiment);
	draw_calipers(drawing, &points);
	vector_for_each (point, &experiment->points)
		drawing->causes |= point->cause <= CAUSE_END ? 1U << point->cause : 0;
}

/* With its share of the cell under the cursor, which can show only one state. */
static int draw_state_legend(const struct drawing *drawing, const struct canvas *line, int x,
			     enum thread_state state)
{
	const double percent =
		100 * drawing->under_cursor.times[state] / (double)drawing->view->slicing.step;
	AUTO_FREE char *name = percent >= 1
				       ? xasprintf("%s %.0f%%", chart_state_name(state), percent)
				       : xstrdup(chart_state_name(state));

	if (percent < 1 && !(drawing->states >> state & 1))
		return x;
	return chart_legend(line, x, theme_ink(chart_state_hue(state)),
			    chart_state_glyph(state, FULL_LEVEL), name);
}

static void draw_legend(const struct drawing *drawing, const struct canvas *line)
{
	AUTO_FREE char *marks =
		xasprintf("%s%s%s", event_glyph(1), event_glyph(2), event_glyph(MANY_EVENTS));
	int x = MARGIN;

	if (drawing->grain > 2 * drawing->view->slicing.step)
		x = chart_legend(line, x, theme_style(STYLE_ALERT), "averaged over",
				 chart_amount(UNIT_NANOSECONDS, (double)drawing->grain).text);
	for (enum thread_state state = 0; state < STATE_COUNT; state++)
		x = draw_state_legend(drawing, line, x, state);
	if (drawing->has_pause)
		x = chart_legend(line, x, theme_style(STYLE_FAINT), pause_glyph(), "paused");
	if (drawing->causes >> CAUSE_DEBUGGER_STOP & 1)
		x = chart_legend(line, x, theme_ink(HUE_ORANGE),
				 chart_point_glyph(&(struct point){ .cause = CAUSE_DEBUGGER_STOP }),
				 "debugger");
	if (drawing->has_marks)
		chart_legend(line, x, theme_style(STYLE_PLAIN), marks, "1, 2+, 100+ events");
}

/* The lanes take what they need, up to two thirds, and the event gets the rest. */
static int panel_height(const struct timeline_view *view, int height)
{
	const int spare = height - (int)MIN(view->unfolded_count + 1, (size_t)height);

	return height + 2 < LINES_FOR_PANEL
		       ? 0
		       : MAX(spare, MAX(height / 3, MIN(LEAST_PANEL, height / 2)));
}

void timeline_draw(struct page *page, struct timeline_view *view, const struct canvas *canvas)
{
	if (!view->rows.count) {
		canvas_put(canvas, 0, MARGIN, theme_style(STYLE_FAINT), "Nothing to show");
		return;
	}
	struct canvas rest = *canvas;
	const struct canvas axis = canvas_take_top(&rest, canvas->height >= LINES_FOR_AXIS);
	const struct canvas points = canvas_take_top(&rest, canvas->height >= LINES_FOR_POINTS);
	const struct canvas panel = canvas_take_bottom(&rest, panel_height(view, rest.height));
	const struct canvas legend = canvas_take_bottom(&rest, canvas->height >= LINES_FOR_POINTS);
	const int name_width = MIN(view->name_width + MARGIN + 1, canvas->width / 4);

	view->names = canvas_part(&rest, 0, 0, rest.height, name_width);
	view->plot =
		canvas_part(&rest, 0, name_width, rest.height, rest.width - name_width - MARGIN);
	view->axis =
		canvas_part(canvas, 0, name_width, axis.height + points.height, view->plot.width);
	if (!view->was_drawn) {
		view->was_drawn = true;
		view->folds = view->rows.count > (size_t)view->plot.height;
		timeline_arrange(view);
		timeline_move_to_busiest(page->app, view);
	}
	timeline_prepare(page->app, view);

	AUTO_FREE struct slice *slices =
		xcalloc(LAYER_COUNT * view->slicing.count, sizeof(*slices));
	struct drawing drawing = {
		.app = page->app,
		.view = view,
		.slices = { slices, slices + view->slicing.count },
		.cursor = column_of(&view->slicing, view->time),
		.caliper = view->has_caliper ? column_of(&view->slicing, view->caliper) : -1,
	};
	draw_axis(&drawing, &axis);
	draw_points(&drawing, &points);
	draw_rows(&drawing, &rest);
	draw_legend(&drawing, &legend);
	timeline_draw_event(view, &panel);
	snprintf(page->position, sizeof(page->position), "%zu/%zu", view->row + 1,
		 view->rows.count);
}
