/* The heap's size over time, as a chart with a cursor. */
#include "config.h"

#include <inttypes.h>

#include "collector/base/clock.h"
#include "viewer/tui/list.h"
#include "viewer/tui/notes.h"
#include "viewer/tui/pages.h"
#include "viewer/tui/pages/heap_map.h"
#include "viewer/views/heap.h"

enum {
	AXIS_WIDTH = 10,
	WIDTH_FOR_AXIS = 30,
	LINES_FOR_RATE = 12,
	RATE_LINES = 2,
	TICK_DISTANCE = 16,
	LONG_STEP = 10,
	EIGHTHS = 8,
	MOST_LIT_LINES = 14,
};

struct interval {
	uint64_t start, end;
};

/* Times count from the start of the experiment. */
struct heap_chart {
	struct trace_page trace;
	struct table table;
	const struct heap_summary *heap;
	uint64_t peak_time, duration;

	uint64_t cursor, mark;
	bool has_cursor, has_mark;
	unsigned zoom;
	char filter[96], filter_title[96];

	/* As last drawn. A column is `step` slices, or a slice is `repeat` columns. */
	struct canvas plot;
	size_t step, first;
	int repeat;
};

static struct error *fill(struct page *page)
{
	struct heap_chart *chart = (struct heap_chart *)page;
	struct model *model = app_model(page->app);
	const struct view_request request = { 0 };
	size_t index = 0;

	trace_join_family(&chart->trace);
	struct error *err = heap_load_process(model, &request, &chart->table, &index)
				    ?: view_build(&heapsize_view, model, &request, &chart->table);
	if (err)
		return err;
	chart->heap = &model->heaps[index];
	chart->duration = chart->heap->slices.count * chart->heap->slice_ns;
	chart->peak_time =
		MIN(heap_elapsed(model->session->experiments.items[index], chart->heap->peak_time),
		    chart->duration - 1);
	chart->cursor =
		chart->has_cursor ? MIN(chart->cursor, chart->duration - 1) : chart->peak_time;
	chart->has_cursor = true;
	chart->step = MAX(chart->step, 1);
	chart->repeat = MAX(chart->repeat, 1);
	return NULL;
}

static void deinit(struct page *page)
{
	table_deinit(&((struct heap_chart *)page)->table);
}

static uint64_t column_ns(const struct heap_chart *chart)
{
	return chart->step * chart->heap->slice_ns;
}

static size_t column_count(const struct heap_chart *chart)
{
	return (chart->heap->slices.count - 1) / chart->step + 1;
}

static size_t columns_shown(const struct heap_chart *chart)
{
	return (size_t)MAX(chart->plot.width / chart->repeat, 1);
}

static struct heap_slice sum_of(const struct heap_chart *chart, size_t first, size_t end)
{
	const size_t count = chart->heap->slices.count;

	return first * chart->step < count ? heap_slices_join(chart->heap, first * chart->step,
							      MIN(end * chart->step, count))
					   : (struct heap_slice){ 0 };
}

/* The columns from the mark to the cursor. */
static struct interval selected(const struct heap_chart *chart)
{
	const uint64_t other =
		chart->has_mark ? MIN(chart->mark, chart->duration - 1) : chart->cursor;

	return (struct interval){ MIN(other, chart->cursor) / column_ns(chart),
				  MAX(other, chart->cursor) / column_ns(chart) + 1 };
}

static struct interval times_of(const struct heap_chart *chart, struct interval columns)
{
	return (struct interval){ columns.start * column_ns(chart),
				  MIN(columns.end * column_ns(chart), chart->duration) };
}

static int decimals(const struct heap_chart *chart)
{
	int count = 0;

	for (uint64_t unit = NS_PER_SECOND; unit > chart->heap->slice_ns; unit /= 10)
		count++;
	return count;
}

static void name_selection(struct heap_chart *chart)
{
	const struct interval times = times_of(chart, selected(chart));

	snprintf(chart->filter, sizeof(chart->filter), "TSTAMP >= %" PRIu64 " && TSTAMP < %" PRIu64,
		 times.start, times.end);
	snprintf(chart->filter_title, sizeof(chart->filter_title), "%.*f s to %.*f s",
		 decimals(chart), seconds_from_ns(times.start), decimals(chart),
		 seconds_from_ns(times.end));
}

static void choose_scale(struct heap_chart *chart)
{
	const size_t width = (size_t)MAX(chart->plot.width, 1), count = chart->heap->slices.count;
	const size_t whole = (count - 1) / width + 1;

	while (chart->zoom && !(whole >> chart->zoom))
		chart->zoom--;
	chart->step = whole >> chart->zoom;
	chart->repeat = (int)MAX(width / count, 1);

	const size_t cursor = chart->cursor / column_ns(chart), shown = columns_shown(chart);
	if (cursor < chart->first || cursor >= chart->first + shown)
		chart->first = cursor - MIN(cursor, shown / 2);
	chart->first = MIN(chart->first, column_count(chart) - MIN(column_count(chart), shown));
}

/* Anything above 0 shows. */
static void draw_column(const struct canvas *plot, int x, int width, struct paint paint,
			uint64_t value, uint64_t most)
{
	static const char *const blocks[] = { " ",	"\u2581", "\u2582", "\u2583", "\u2584",
					      "\u2585", "\u2586", "\u2587", "\u2588" };
	const unsigned __int128 scaled =
		(unsigned __int128)MIN(value, most) * EIGHTHS * (unsigned)plot->height;
	int left = value ? MAX((int)(scaled / MAX(most, 1)), 1) : 0;

	for (int y = plot->height; y--; left -= MIN(left, EIGHTHS))
		canvas_fill(plot, y, x, width, paint,
			    glyph(blocks[MIN(left, EIGHTHS)], left >= EIGHTHS / 2 ? "#"
							      : left		  ? "_"
										  : " "));
}

static void put_label(const struct canvas *axis, int y, const char *text)
{
	canvas_put(axis, y, axis->width - 1 - canvas_measure(text), theme_style(STYLE_FAINT), text);
}

static void draw_columns(const struct heap_chart *chart, const struct canvas *rate,
			 const struct canvas *marks, uint64_t busiest)
{
	const struct interval chosen = selected(chart);
	const size_t end = MIN(chart->first + columns_shown(chart), column_count(chart));

	for (size_t column = chart->first; column < end; column++) {
		const struct heap_slice sum = sum_of(chart, column, column + 1);
		const bool is_chosen = column >= chosen.start && column < chosen.end;
		const int x = (int)(column - chart->first) * chart->repeat;
		const struct paint lit = theme_has_colour() ? theme_selected(theme_ink(HUE_YELLOW))
							    : theme_style(STYLE_STRONG);
		/* A lit column as high as a large screen would be slow to move. */
		const bool is_lit =
			is_chosen && (chart->has_mark || chart->plot.height <= MOST_LIT_LINES);

		draw_column(&chart->plot, x, chart->repeat, is_lit ? lit : theme_ink(HUE_BLUE),
			    sum.highest, chart->heap->peak.bytes);
		draw_column(rate, x, chart->repeat, is_chosen ? lit : theme_ink(HUE_GREEN),
			    sum.made.count, busiest);
		canvas_fill(marks, 0, x, chart->repeat,
			    theme_style(is_chosen ? STYLE_KEY : STYLE_FAINT),
			    is_chosen ? glyph("\u25b2", "^") : glyph("\u2500", "-"));
	}
}

static void draw_peak(const struct heap_chart *chart, const struct canvas *line)
{
	const size_t column = chart->peak_time / column_ns(chart);
	const int x = (int)(column - chart->first) * chart->repeat, length = (int)strlen("peak ");

	if (column < chart->first || x >= line->width || !chart->heap->peak.bytes)
		return;
	canvas_fill(line, 0, x, 1, theme_ink(HUE_RED), glyph("\u25bc", "v"));
	canvas_put(line, 0, x + 1 + length > line->width ? x - length : x + 2, theme_ink(HUE_RED),
		   "peak");
}

static void draw_ticks(const struct heap_chart *chart, const struct canvas *line)
{
	const size_t distance = (size_t)MAX(TICK_DISTANCE / chart->repeat, 1);

	for (size_t i = 0; i < columns_shown(chart) && chart->first + i < column_count(chart);
	     i += distance) {
		AUTO_FREE char *text =
			xasprintf("%.*f s", decimals(chart),
				  seconds_from_ns((chart->first + i) * column_ns(chart)));
		const int x = (int)i * chart->repeat;

		if (x + canvas_measure(text) <= line->width)
			canvas_put(line, 0, x, theme_style(STYLE_FAINT), text);
	}
}

static void draw_plot(struct heap_chart *chart, struct canvas rest)
{
	const int left = rest.width >= WIDTH_FOR_AXIS ? AXIS_WIDTH : 0;
	const struct canvas axis = canvas_part(&rest, 0, 0, rest.height, left);
	const uint64_t peak = chart->heap->peak.bytes;
	uint64_t busiest = 0;

	rest = canvas_part(&rest, 0, left, rest.height, rest.width - left - 1);
	const bool has_rate = rest.height >= LINES_FOR_RATE;
	const struct canvas rate = canvas_take_bottom(&rest, has_rate ? RATE_LINES : 0);
	const struct canvas ticks = canvas_take_bottom(&rest, rest.height > 4);
	const struct canvas marks = canvas_take_bottom(&rest, rest.height > 1);
	const struct canvas top = canvas_take_top(&rest, rest.height > 1);
	chart->plot = rest;
	choose_scale(chart);
	for (size_t column = 0; has_rate && column < column_count(chart); column++)
		busiest = MAX(busiest, sum_of(chart, column, column + 1).made.count);
	draw_columns(chart, &rate, &marks, busiest);
	draw_peak(chart, &top);
	draw_ticks(chart, &ticks);
	for (int y = 0; y < rest.height; y += MAX(rest.height / 3, 2))
		put_label(&axis, top.height + y,
			  trace_bytes((uint64_t)((double)peak * (rest.height - y) / rest.height))
				  .text);
	if (has_rate)
		put_label(&axis, axis.height - 1, "allocs");
}

static void draw_details(const struct heap_chart *chart, const struct canvas *part)
{
	const struct interval columns = selected(chart);
	const struct heap_slice sum = sum_of(chart, columns.start, columns.end);

	canvas_rule(part, 0, chart->filter_title);
	canvas_printf(part, 1, 1, theme_style(STYLE_PLAIN),
		      "Highest %s, at the end %s; %" PRIu64 " allocated (%s), %" PRIu64 " freed",
		      trace_bytes(sum.highest).text, trace_bytes(sum.last).text, sum.made.count,
		      trace_bytes(sum.made.bytes).text, sum.frees);
}

static void draw(struct page *page, const struct canvas *canvas)
{
	struct heap_chart *chart = (struct heap_chart *)page;
	struct canvas rest = trace_draw_family(&chart->trace, canvas);
	const struct canvas title = canvas_take_top(&rest, 1);

	canvas_printf(&title, 0, 1, theme_style(STYLE_STRONG),
		      "Bytes in the heap; the peak is %" PRIu64 ", at %.6f s",
		      chart->heap->peak.bytes, seconds_from_ns(chart->peak_time));
	notes_draw(&chart->table, &rest);

	const struct canvas details = canvas_take_bottom(&rest, rest.height > 4 ? 2 : 0);
	draw_plot(chart, rest);
	name_selection(chart);
	draw_details(chart, &details);
}

static void move(struct heap_chart *chart, long columns)
{
	const long column = (long)(chart->cursor / column_ns(chart)) + columns;

	chart->cursor = MIN((size_t)MAX(column, 0), column_count(chart) - 1) * column_ns(chart);
}

static bool handle_motion(struct heap_chart *chart, const struct input *input)
{
	const long page = (long)columns_shown(chart), all = (long)column_count(chart);
	const long steps[] = { [MOTION_LEFT] = -1,
			       [MOTION_RIGHT] = 1,
			       [MOTION_UP] = -LONG_STEP,
			       [MOTION_DOWN] = LONG_STEP,
			       [MOTION_PAGE_UP] = -page,
			       [MOTION_PAGE_DOWN] = page,
			       [MOTION_HALF_PAGE_UP] = -page / 2,
			       [MOTION_HALF_PAGE_DOWN] = page / 2,
			       [MOTION_FIRST] = -all,
			       [MOTION_LAST] = all };
	int y, x;

	if (input->key == INPUT_CLICK && canvas_holds(&chart->plot, input, &y, &x)) {
		chart->cursor = chart->first * column_ns(chart);
		move(chart, x / chart->repeat);
	} else if (input_motion(input->key) != MOTION_NONE) {
		move(chart, steps[input_motion(input->key)]);
	} else {
		return false;
	}
	return true;
}

static bool handle(struct page *page, const struct input *input)
{
	struct heap_chart *chart = (struct heap_chart *)page;
	const int key = input->key;

	if (key == '+' || key == '=' || key == INPUT_WHEEL_UP) {
		chart->zoom++;
	} else if (key == '-' || key == '0' || key == INPUT_WHEEL_DOWN) {
		chart->zoom = key != '0' && chart->zoom ? chart->zoom - 1 : 0;
	} else if (key == ' ') {
		chart->has_mark = !chart->has_mark;
		chart->mark = chart->cursor;
	} else if (key == '*') {
		chart->cursor = chart->peak_time;
	} else if (is_activation(input)) {
		heap_map_open_at(&chart->trace, times_of(chart, selected(chart)).end);
	} else if (!handle_motion(chart, input)) {
		return trace_handle_family(&chart->trace, input);
	}
	choose_scale(chart);
	name_selection(chart);
	return true;
}

static void tell_focus(const struct page *page, struct focus *focus)
{
	const struct heap_chart *chart = (const struct heap_chart *)page;

	focus->filter = *chart->filter ? chart->filter : NULL;
	focus->filter_title = chart->filter_title;
}

static const struct table *table(const struct page *page)
{
	return &((const struct heap_chart *)page)->table;
}

const struct page_ops heapsize_page = {
	.name = "heapsize",
	.title = "Heap chart",
	.summary = "the heap's size over time",
	.has_no_tab = true,
	.keys =
		(const struct key_help[]){
			{ "Space", "start an interval here for f, or drop it", "mark" },
			{ "+ -", "zoom in or out; 0 shows all", "zoom" },
			{ "Enter", "the heap's map at the end of the selection", "map" },
			{ "*", "go to the peak", NULL },
			TRACE_KEY_HELP,
			{ 0 } },
	.size = sizeof(struct heap_chart),
	.is_offered = trace_is_offered,
	.fill = fill,
	.deinit = deinit,
	.draw = draw,
	.handle = handle,
	.tell_focus = tell_focus,
	.table = table,
};
