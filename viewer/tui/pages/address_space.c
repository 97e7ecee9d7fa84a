/* The address space at one sample point: its segments, and the pages of the selected one. */
#include "config.h"

#include <inttypes.h>

#include "collector/base/clock.h"
#include "viewer/tui/notes.h"
#include "viewer/tui/pages.h"
#include "viewer/tui/pages/address_grid.h"
#include "viewer/tui/pages/trace_family.h"
#include "viewer/tui/pages/trace_list.h"
#include "viewer/views/memory.h"

enum {
	PAGE_BITS = 12,
	LINES_FOR_MAP = 12,
	LINES_FOR_DETAILS = 16,
};

/* One look of one process. */
struct stop {
	size_t experiment;
	const struct space_look *look, *before;
};

struct space_page {
	struct trace_page trace;
	VECTOR(space_history) histories; /* by experiment */
	VECTOR(struct stop) stops;
	struct trace_list list;
	struct address_grid grid;

	/* The user's place. */
	bool has_place;
	size_t experiment, stop;
	uint64_t point;
	struct address_range segment; /* empty for none */
};

static const struct trace_column columns[] = {
	{ "resident", "Resident" }, { "growth", "Growth" },	    { "size", "Size" },
	{ "protection", "Prot" },   { "modified", "Modified" },	    { "swapped", "Swapped" },
	{ "address", "Address" },   { "referenced", "Referenced" }, { 0 },
};

static const struct space_look *look_of(const struct space_page *space)
{
	return space->stops.items[space->stop].look;
}

/* NULL for the total, and for a segment that has gone. */
static const struct seen_segment *segment_in(const struct space_page *space, size_t row)
{
	return address_space_segment_in(look_of(space), &space->list.table, row);
}

static void follow_cursor(struct space_page *space)
{
	const struct seen_segment *segment = segment_in(space, trace_list_cursor(&space->list));

	space->segment =
		segment ? (struct address_range){ segment->start, segment->start + segment->size }
			: (struct address_range){ 0 };
}

/* The selection stays with the segment's addresses, even over points where it is not mapped. */
static void show_stop(struct space_page *space, size_t index)
{
	const struct stop *stop = &space->stops.items[index];
	struct table *table = &space->list.table;

	space->stop = index;
	space->experiment = stop->experiment;
	space->point = stop->look->point;
	table_deinit(table);
	address_space_fill_look(stop->experiment, stop->look, stop->before, table);
	space->list.prefers_columns = true;
	trace_list_update(&space->list, &space->trace.page, columns);

	size_t row = table->rows.count - 1;
	for (; row; row--) {
		const struct seen_segment *segment = segment_in(space, row);

		if (segment && segment->start < space->segment.end &&
		    space->segment.start < segment->start + segment->size)
			break;
	}
	trace_list_select(&space->list, space->has_place ? row : 1, false);
	if (row || !space->has_place)
		follow_cursor(space);
	space->has_place = true;
}

static void forget(struct space_page *space)
{
	vector_for_each (history, &space->histories)
		space_history_deinit(history);
	vector_deinit(&space->histories);
	vector_deinit(&space->stops);
}

/* The user's, or at first that with the most in memory. */
static size_t choose_stop(const struct space_page *space)
{
	uint64_t most = 0;
	size_t best = 0;

	for (size_t i = 0; i < space->stops.count; i++) {
		const struct stop *stop = &space->stops.items[i];
		uint64_t resident = 0;

		if (space->has_place && stop->experiment == space->experiment &&
		    stop->look->point == space->point)
			return i;
		vector_for_each (segment, &stop->look->segments)
			resident += segment->resident;
		if (resident >= most) {
			most = resident;
			best = i;
		}
	}
	return best;
}

static struct error *fill(struct page *page)
{
	struct space_page *space = (struct space_page *)page;
	const struct session *session = app_model(page->app)->session;

	trace_join_family(&space->trace);
	forget(space);
	vector_extend(&space->histories, session->experiments.count);
	for (size_t i = 0; i < session->experiments.count; i++) {
		space_history *history = &space->histories.items[i];
		struct error *err = space_history_init(session, i, history);

		if (err)
			return err;
		vector_for_each (look, history)
			vector_push(
				&space->stops,
				(struct stop){ i, look, look > history->items ? look - 1 : NULL });
	}
	if (!space->stops.count)
		return error_new("no selected sample has a look at the address space");
	show_stop(space, choose_stop(space));
	return NULL;
}

static void deinit(struct page *page)
{
	struct space_page *space = (struct space_page *)page;

	forget(space);
	trace_list_deinit(&space->list);
	grid_deinit(&space->grid);
}

static const struct page_look {
	const char *utf8, *ascii, *meaning;
	enum hue hue;
} page_looks[] = {
	{ "\u2588", "#", "resident", HUE_BLUE }, { "\u2592", "+", "partly", HUE_BLUE },
	{ "\u00b7", ".", "absent", HUE_GREY },	 { "M", "M", "modified", HUE_ORANGE },
	{ "m", "m", NULL, HUE_ORANGE },		 { "s", "s", "swapped", HUE_MAGENTA },
	{ "?", "?", "unknown", HUE_GREY },	 { " ", " ", NULL, HUE_GREY },
};

static struct grid_cell cell_of(char symbol)
{
	const struct page_look *look = page_looks;

	while (*look->ascii != symbol && *look->ascii != ' ')
		look++;
	return (struct grid_cell){ glyph(look->utf8, look->ascii), theme_ink(look->hue) };
}

static void paint_row(const void *look, struct address_range row, uint64_t cell_size,
		      struct grid_cell *cells, size_t count)
{
	AUTO_FREE struct page_cell *pages = xcalloc(count, sizeof(*pages));
	const uint64_t last = row.start + (count - 1) * cell_size;

	space_look_cells(look, row.start, cell_size, pages, count - 1);
	space_look_cells(look, last, row.end - last, &pages[count - 1], 1);
	for (size_t i = 0; i < count; i++)
		cells[i] = cell_of(page_map_symbol(&pages[i]));
}

static void draw_map(struct space_page *space, struct canvas part, bool has_cursor)
{
	const size_t row = trace_list_cursor(&space->list);
	const struct canvas rule = canvas_take_top(&part, 1);
	const struct canvas legend = canvas_take_bottom(&part, part.height > 1);
	int x = 1;

	space->grid.finest = PAGE_BITS;
	space->grid.ranges.count = 0;
	if (!segment_in(space, row)) {
		canvas_rule(&rule, 0,
			    space->segment.end ? "The segment is not mapped at this point"
					       : "Select a segment to see its pages");
		return;
	}
	vector_push(&space->grid.ranges, space->segment);
	grid_draw(&space->grid, &part, has_cursor, paint_row, look_of(space));

	AUTO_FREE char *caption =
		xasprintf("%s a cell: %s", trace_bytes(UINT64_C(1) << space->grid.bits).text,
			  space->list.table.rows.items[row].name);
	canvas_rule(&rule, 0, caption);
	for (size_t i = 0; i < ARRAY_SIZE(page_looks); i++)
		if (page_looks[i].meaning)
			x = grid_legend(&legend, x, cell_of(*page_looks[i].ascii),
					page_looks[i].meaning);
}

/* Returns what is left of @canvas. */
static struct canvas draw_top(struct space_page *space, const struct canvas *canvas)
{
	const experiment_list *experiments =
		&app_model(space->trace.page.app)->session->experiments;
	struct canvas rest = trace_draw_family(&space->trace, canvas);
	const struct canvas title = canvas_take_top(&rest, 1);
	const int x = canvas_printf(&title, 0, 1, theme_style(STYLE_STRONG),
				    "Sample point %" PRIu64 " of process %" PRIu64 ", at %.3f s",
				    space->point, experiments->items[space->experiment]->run.pid,
				    seconds_from_ns(look_of(space)->time));

	canvas_printf(&title, 0, x, theme_style(STYLE_FAINT), "  (look %zu of %zu)",
		      space->stop + 1, space->stops.count);
	notes_draw(&space->list.table, &rest);
	return rest;
}

static void draw_segments(struct page *page, const struct canvas *canvas)
{
	struct space_page *space = (struct space_page *)page;
	struct canvas rest = draw_top(space, canvas);

	if (rest.height >= LINES_FOR_MAP)
		draw_map(space, canvas_take_bottom(&rest, rest.height * 2 / 5), false);
	if (rest.height >= LINES_FOR_DETAILS)
		trace_list_draw_details(&space->list, &rest);
	trace_list_draw(&space->list, &rest);
	list_tell_position(&space->list.list, page);
}

static void draw_pages(struct page *page, const struct canvas *canvas)
{
	struct space_page *space = (struct space_page *)page;
	struct canvas rest = draw_top(space, canvas);
	const struct canvas line = canvas_take_bottom(&rest, rest.height > 3);
	struct page_cell pages;

	draw_map(space, rest, true);
	const struct address_range cell = grid_selected(&space->grid);
	if (cell.start == cell.end)
		return;
	space_look_cells(look_of(space), cell.start, cell.end - cell.start, &pages, 1);
	const int x = canvas_printf(&line, 0, 1, theme_style(STYLE_STRONG),
				    "0x%" PRIx64 ", %s: ", cell.start,
				    trace_bytes(cell.end - cell.start).text);
	if (pages.unknown)
		canvas_put(&line, 0, x, theme_style(STYLE_PLAIN),
			   "it is not known which pages are there");
	else
		canvas_printf(&line, 0, x, theme_style(STYLE_PLAIN),
			      "about %s resident, %s swapped out", trace_bytes(pages.resident).text,
			      trace_bytes(pages.swapped).text);
}

/* The other page of the two starts at the same place. */
static void pass_place(const struct space_page *space)
{
	struct space_page *next = (struct space_page *)app_page(space->trace.page.app);

	next->has_place = true;
	next->experiment = space->experiment;
	next->point = space->point;
	next->segment = space->segment;
}

static bool handle_both(struct space_page *space, const struct input *input, int step)
{
	step = input->key == '<' || input->key == ','	? -1
	       : input->key == '>' || input->key == '.' ? 1
							: step;
	if (step && space->stop + (size_t)step < space->stops.count)
		show_stop(space, space->stop + (size_t)step);
	if (step || !trace_handle_family(&space->trace, input))
		return step;
	pass_place(space);
	return true;
}

static bool handle_segments(struct page *page, const struct input *input)
{
	struct space_page *space = (struct space_page *)page;
	const enum motion motion = input_motion(input->key);

	if (handle_both(space, input, (motion == MOTION_RIGHT) - (motion == MOTION_LEFT)))
		return true;
	if (trace_list_handle(&space->list, input)) {
		follow_cursor(space);
		return true;
	}
	if (!is_activation(input))
		return false;
	follow_cursor(space);
	trace_open(&space->trace, &pagemap_page);
	pass_place(space);
	return true;
}

static bool handle_pages(struct page *page, const struct input *input)
{
	struct space_page *space = (struct space_page *)page;

	return handle_both(space, input, 0) || grid_handle(&space->grid, input);
}

static bool search(struct page *page, const regex_t *pattern, int step)
{
	struct space_page *space = (struct space_page *)page;

	if (!trace_list_search(&space->list, pattern, step))
		return false;
	follow_cursor(space);
	return true;
}

static const struct table *table(const struct page *page)
{
	return &((const struct space_page *)page)->list.table;
}

#define POINT_KEY_HELP \
	{ \
		"< >", "the previous or next sample point", "point" \
	}

const struct page_ops addrspace_page = {
	.name = "addrspace",
	.title = "Memory",
	.summary = "the segments of the address space at each sample point",
	.keys = (const struct key_help[]){ POINT_KEY_HELP,
					   { "Enter", "this segment's pages, with a zoom",
					     "pages" },
					   TRACE_KEY_HELP,
					   { 0 } },
	.size = sizeof(struct space_page),
	.is_offered = trace_is_offered,
	.fill = fill,
	.deinit = deinit,
	.draw = draw_segments,
	.handle = handle_segments,
	.search = search,
	.table = table,
};

const struct page_ops pagemap_page = {
	.name = "pagemap",
	.title = "Page map",
	.summary = "which pages of a segment are in memory",
	.has_no_tab = true,
	.keys = (const struct key_help[]){ POINT_KEY_HELP,
					   { "+ -", "zoom in or out; 0 shows all", "zoom" },
					   TRACE_KEY_HELP,
					   { 0 } },
	.size = sizeof(struct space_page),
	.is_offered = trace_is_offered,
	.fill = fill,
	.deinit = deinit,
	.draw = draw_pages,
	.handle = handle_pages,
	.search = search,
};
