/* The heap by address, at one moment, and who holds what is under the cursor. */
#include "config.h"

#include "viewer/tui/pages/heap_map.h"

#include <inttypes.h>

#include "viewer/tui/notes.h"
#include "viewer/tui/pages.h"
#include "viewer/tui/pages/address_grid.h"
#include "viewer/tui/pages/trace_list.h"
#include "viewer/views/heap.h"

enum {
	AREA_BITS = 12,
	SMALLEST_GAP = 1 << 20, /* that is left out of the map */
	MOST_RANGES = 64,
	FEWEST_HOLDER_LINES = 2,
};

struct tally {
	uint64_t bytes, leaked;
};

struct heap_map {
	struct trace_page trace;
	enum heap_map_moment moment;
	uint64_t time;

	size_t experiment;
	heap_area_list areas;
	VECTOR(struct tally) before; /* by area: the sums of those below it */
	struct heap_area all;
	struct address_grid grid;
	struct table notes;

	struct heap_area held; /* the areas under the cursor */
	struct table holder;   /* the stack of their largest block */
};

void heap_map_open_at(struct trace_page *from, uint64_t time)
{
	struct heap_map *map = (struct heap_map *)trace_open(from, &heapmap_page);

	map->moment = MAP_AT_TIME;
	map->time = time;
}

static void find_ranges(struct heap_map *map, uint64_t gap)
{
	struct address_grid *grid = &map->grid;

	grid->ranges.count = 0;
	vector_for_each (area, &map->areas) {
		const uint64_t start = area->start >> AREA_BITS << AREA_BITS;
		const uint64_t end = MAX(area->end, start + 1);

		if (grid->ranges.count && start - MIN(start, vector_last(&grid->ranges).end) < gap)
			vector_last(&grid->ranges).end = MAX(vector_last(&grid->ranges).end, end);
		else
			vector_push(&grid->ranges, (struct address_range){ start, end });
	}
	if (grid->ranges.count > MOST_RANGES)
		find_ranges(map, 4 * gap);
}

static void forget(struct heap_map *map)
{
	vector_deinit(&map->areas);
	vector_deinit(&map->before);
	table_deinit(&map->notes);
	table_deinit(&map->holder);
}

static struct error *fill(struct page *page)
{
	struct heap_map *map = (struct heap_map *)page;
	struct model *model = app_model(page->app);
	const bool is_new = !map->grid.ranges.count;

	trace_join_family(&map->trace);
	forget(map);
	struct error *err =
		heap_load_process(model, &(struct view_request){ 0 }, &map->notes, &map->experiment)
			?: heap_areas_at(
				   model->session, map->experiment,
				   heap_moment_of(model, map->experiment, map->moment, map->time),
				   &map->areas);
	if (err)
		return err;
	heap_add_notes(model, false, &map->notes);
	map->all = map->held = (struct heap_area){ 0 };
	vector_for_each (area, &map->areas) {
		vector_push(&map->before, (struct tally){ map->all.live.bytes, map->all.leaked });
		if (is_new && area->largest > map->all.largest)
			map->grid.cursor = area->start;
		heap_area_join(&map->all, area);
	}
	map->grid.finest = AREA_BITS;
	find_ranges(map, SMALLEST_GAP);
	return NULL;
}

static void deinit(struct page *page)
{
	forget((struct heap_map *)page);
	grid_deinit(&((struct heap_map *)page)->grid);
}

/* How many areas start below @address. */
static size_t areas_below(const struct heap_map *map, uint64_t address)
{
	return BISECT(i, 0, map->areas.count, map->areas.items[i].start < address);
}

/* The area that @address cuts counts by its share. */
static struct tally tally_below(const struct heap_map *map, uint64_t address)
{
	const size_t count = areas_below(map, address);

	if (!count)
		return (struct tally){ 0 };
	const struct heap_area *area = &map->areas.items[count - 1];
	const struct tally *before = &map->before.items[count - 1];
	const uint64_t span = MAX(area->end - area->start, 1);
	const unsigned __int128 part = MIN(address - area->start, span);
	return (struct tally){ before->bytes + (uint64_t)(part * area->live.bytes / span),
			       before->leaked + (uint64_t)(part * area->leaked / span) };
}

static struct grid_cell cell_of(double use, bool is_leaked)
{
	static const char *const shades[] = { "\u2591", "\u2592", "\u2593", "\u2588" };
	static const char *const signs[] = { "-", "+", "*", "#" };
	const size_t level = MIN((size_t)(use * 4), 3);

	if (use == 0)
		return (struct grid_cell){ glyph("\u00b7", "."), theme_style(STYLE_FAINT) };
	if (is_leaked && !theme_has_colour())
		return (struct grid_cell){ level < 2 ? "l" : "L", theme_style(STYLE_PLAIN) };
	return (struct grid_cell){ glyph(shades[level], signs[level]),
				   theme_ink(is_leaked ? HUE_RED : HUE_BLUE) };
}

static void paint_row(const void *context, struct address_range row, uint64_t cell_size,
		      struct grid_cell *cells, size_t count)
{
	struct tally low = tally_below(context, row.start);

	for (size_t i = 0; i < count; i++) {
		const struct tally high =
			tally_below(context, MIN(row.start + (i + 1) * cell_size, row.end));
		const uint64_t bytes = high.bytes - low.bytes;

		cells[i] = cell_of((double)bytes / (double)cell_size,
				   2 * (high.leaked - low.leaked) > bytes);
		low = high;
	}
}

static void find_holder(struct heap_map *map)
{
	const struct address_range cell = grid_selected(&map->grid);
	size_t index = areas_below(map, cell.start);
	struct heap_area held = { .start = UINT64_MAX };

	index -= index && map->areas.items[index - 1].end > cell.start;
	for (; index < map->areas.count && map->areas.items[index].start < cell.end; index++)
		heap_area_join(&held, &map->areas.items[index]);
	const bool is_known = map->holder.rows.count && held.largest &&
			      held.largest_stack == map->held.largest_stack;
	map->held = held;
	if (is_known)
		return;
	table_deinit(&map->holder);
	if (!held.largest)
		return;

	/* A placer must not outlive the session, and a page may. */
	struct placer *placer = placer_create(app_model(map->trace.page.app)->session);
	stack_rows_add_entry(&map->holder, placer,
			     placer_node(placer, map->experiment, held.largest_stack), "");
	placer_destroy(placer);
}

static void draw_holder(const struct heap_map *map, struct canvas part)
{
	const struct heap_area *held = &map->held;
	const struct address_range cell = grid_selected(&map->grid);
	const struct table *holder = &map->holder;
	AUTO_FREE char *caption =
		!held->live.count
			? xasprintf("0x%" PRIx64 ": no live block", cell.start)
			: xasprintf("0x%" PRIx64 ", %s: %" PRIu64 " bytes in %" PRIu64
				    " block%s, %" PRIu64 " leaked",
				    held->start, trace_bytes(held->end - held->start).text,
				    held->live.bytes, held->live.count,
				    held->live.count == 1 ? "" : "s", held->leaked);
	struct canvas line = canvas_take_top(&part, 1);
	size_t row = 1;

	canvas_rule(&line, 0, caption);
	if (!holder->rows.count)
		return;
	while (row + 1 < holder->rows.count &&
	       holder->rows.items[row].frame != holder->rows.items[0].frame)
		row++;

	const int x = canvas_printf(&part, 0, 1, theme_style(STYLE_PLAIN),
				    "The largest, %s, is from ", trace_bytes(held->largest).text);
	for (enum style style = STYLE_STRONG; row < holder->rows.count && part.height; row++) {
		line = canvas_take_top(&part, 1);
		trace_draw_frame(&line, x, theme_style(style), theme_style(STYLE_FAINT),
				 holder->rows.items[row].frame);
		style = STYLE_PLAIN;
	}
}

static void draw_legend(const struct heap_map *map, const struct canvas *line)
{
	int x = grid_legend(line, 1, cell_of(0, false), "free");

	x = grid_legend(line, x, cell_of(0.3, false), "partly");
	x = grid_legend(line, x, cell_of(1, false), "all in use");
	x = grid_legend(line, x, cell_of(1, true), "mostly leaks");
	canvas_printf(line, 0, x, theme_style(STYLE_FAINT), "%s a cell",
		      trace_bytes(UINT64_C(1) << map->grid.bits).text);
}

static void draw(struct page *page, const struct canvas *canvas)
{
	struct heap_map *map = (struct heap_map *)page;
	struct canvas rest = trace_draw_family(&map->trace, canvas);
	const struct canvas title = canvas_take_top(&rest, 1);
	AUTO_FREE char *moment = heap_moment_name(map->moment, map->time);

	canvas_printf(&title, 0, 1, theme_style(STYLE_STRONG),
		      "The heap at %s: %" PRIu64 " bytes in %" PRIu64 " block%s", moment,
		      map->all.live.bytes, map->all.live.count,
		      map->all.live.count == 1 ? "" : "s");
	notes_draw(&map->notes, &rest);
	if (!map->areas.count)
		return;

	const struct canvas holder =
		canvas_take_bottom(&rest, MAX(rest.height / 4, FEWEST_HOLDER_LINES));
	const struct canvas legend = canvas_take_bottom(&rest, rest.height > FEWEST_HOLDER_LINES);
	grid_draw(&map->grid, &rest, true, paint_row, map);
	draw_legend(map, &legend);
	find_holder(map);
	draw_holder(map, holder);
}

static bool handle(struct page *page, const struct input *input)
{
	struct heap_map *map = (struct heap_map *)page;

	if (trace_handle_family(&map->trace, input))
		return true;
	if (grid_handle(&map->grid, input)) {
		find_holder(map);
	} else if (input->key == ' ') {
		map->moment = map->moment == MAP_AT_PEAK ? MAP_AT_END : MAP_AT_PEAK;
		trace_fill_again(page);
	} else if (is_activation(input) && map->holder.rows.count) {
		trace_open_code(page->app);
	} else {
		return false;
	}
	return true;
}

static void tell_focus(const struct page *page, struct focus *focus)
{
	const struct table *holder = &((const struct heap_map *)page)->holder;

	trace_tell_focus(page, holder->rows.count ? holder->rows.items : NULL, focus);
}

const struct page_ops heapmap_page = {
	.name = "heapmap",
	.title = "Heap map",
	.summary = "the live blocks by address, and who holds them",
	.has_no_tab = true,
	.keys =
		(const struct key_help[]){
			{ "+ -", "zoom in or out; 0 shows all", "zoom" },
			{ "Space", "the heap at its peak, or at the end", "peak/end" },
			{ "Enter", "the source that allocated the largest block", NULL },
			TRACE_KEY_HELP,
			{ 0 } },
	.size = sizeof(struct heap_map),
	.is_offered = trace_is_offered,
	.fill = fill,
	.deinit = deinit,
	.draw = draw,
	.handle = handle,
	.tell_focus = tell_focus,
};
