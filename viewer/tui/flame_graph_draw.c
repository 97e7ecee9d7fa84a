/* Draws a flame graph column by column, so that the work depends on the screen's size alone. */
#include "config.h"

#include <inttypes.h>

#include "collector/base/file.h"
#include "viewer/tui/flame_graph.h"

enum {
	LINES_FOR_DETAILS = 6,
	LINES_FOR_LEGEND = 10,
	NAME_ROOM = 20, /* below this, a name's scope and parameters are not worth their room */
};

static struct frame_look look_of(const struct flame_graph *graph, const struct flame_frame *frame)
{
	struct frame_look look = graph->style->look(graph, frame);

	if (!theme_has_colour())
		look.paint = theme_style(STYLE_PLAIN);
	else if (frame->depth < graph->flame.frames.items[graph->zoom].depth)
		look.paint = theme_block(HUE_GREY, 0.5);
	if (graph->matches[frame->function]) {
		look.paint =
			theme_has_colour() ? theme_block(HUE_MAGENTA, 1) : theme_style(STYLE_MATCH);
		look.mark = theme_has_colour() ? look.mark : "*";
	}
	return look;
}

/* The line of details has the rest. */
static void draw_name(const struct flame_graph *graph, function_id id, struct paint paint,
		      const struct canvas *room)
{
	const struct function *function =
		symbols_function(app_model(graph->page.app)->session->symbols, id);

	if (room->width >= NAME_ROOM) {
		canvas_name(room, 0, 0, paint,
			    function->is_inlined ? function->name : graph->labels[id]);
		return;
	}

	AUTO_FREE char *name = naming_name(&(struct naming){ .form = NAME_SHORT }, function);
	const char *shown = name;
	for (const char *scope;
	     canvas_measure(shown) > room->width && (scope = strstr(shown, "::"));)
		shown = scope + strlen("::");
	if (canvas_measure(shown) > room->width)
		shown += strspn(shown, "_");
	if (room->width > 2 || canvas_measure(shown) <= room->width)
		canvas_put(room, 0, 0, paint, shown);
}

static void draw_frame(const struct flame_graph *graph, const struct flame_frame *frame,
		       const struct canvas *box)
{
	const bool is_selected = frame == &graph->flame.frames.items[graph->cursor];
	const bool has_colour = theme_has_colour();
	const struct frame_look look = look_of(graph, frame);
	const struct paint paint = is_selected ? theme_style(STYLE_SELECTED_BLOCK) : look.paint;
	const char *edge = has_colour ? glyph("\u258f", "|") : box->width > 1 ? "[" : "|";

	if (flame_graph_is_narrow(graph, frame))
		edge = glyph("\u2591", ":");
	canvas_fill(box, 0, 0, box->width, paint, has_colour ? " " : glyph("\u2500", "-"));
	if (!has_colour)
		canvas_fill(box, 0, box->width - 1, 1, paint, "]");
	canvas_fill(box, 0, 0, 1, paint, is_selected ? ">" : edge);

	const struct canvas inside = canvas_part(box, 0, 1, 1, box->width - 1 - !has_colour);
	const int x = look.mark ? canvas_put(&inside, 0, 0, paint, look.mark) : 0;
	const struct canvas room = canvas_part(&inside, 0, x, 1, inside.width);
	if (room.width)
		draw_name(graph, frame->function, paint, &room);
}

/* Returns whether the level has anything in view. */
static bool draw_level(const struct flame_graph *graph, uint32_t depth, const struct canvas *line)
{
	const struct flame_frame *cursor = &graph->flame.frames.items[graph->cursor];
	const struct flame_frame *zoom = &graph->flame.frames.items[graph->zoom];
	bool has_frames = false;

	for (int x = 0, end; x < graph->area.width; x = end) {
		const struct flame_frame *frame = flame_graph_at(graph, depth, x);

		for (end = x + 1;
		     end < graph->area.width && flame_graph_at(graph, depth, end) == frame;)
			end++;
		const struct canvas box = canvas_part(line, 0, x, 1, end - x);
		if (frame)
			draw_frame(graph, frame, &box);
		has_frames |= frame != NULL;
	}
	if (cursor->depth == depth && flame_graph_is_narrow(graph, cursor)) {
		const double place = (double)(cursor->start - zoom->start) / (double)zoom->value;

		canvas_fill(line, 0, (int)(place * line->width), 1,
			    theme_style(STYLE_SELECTED_BLOCK), ">");
	}
	return has_frames;
}

/* The callees of the selected frame matter more than its callers. */
static void scroll_to_cursor(struct flame_graph *graph)
{
	const long height = MAX(graph->area.height, 1);
	const long depth = graph->flame.frames.items[graph->cursor].depth;
	const long levels = (long)graph->flame.levels.count - 1;
	long base = MAX((long)graph->base, depth + height / 3 + 1 - height);

	base = MIN(base, MIN(depth - height / 8, levels - height));
	graph->base = (uint32_t)MAX(base, 0);
}

static void describe_narrow_callees(const struct flame_graph *graph,
				    const struct flame_frame *frame, struct buffer *text)
{
	uint64_t value = 0;
	uint32_t count = 0;

	for (uint32_t i = 0; i < frame->callee_count; i++) {
		const struct flame_frame *callee =
			&graph->flame.frames.items[frame->first_callee + i];

		if (flame_graph_is_narrow(graph, callee)) {
			value += callee->value;
			count++;
		}
	}
	if (count)
		buffer_printf(text, "  %" PRIu32 " narrow callee%s %.2f%%", count,
			      count > 1 ? "s" : "", 100 * flame_graph_share(graph, value));
}

static void draw_details(const struct flame_graph *graph, const struct canvas *canvas)
{
	const struct flame_frame *frame = &graph->flame.frames.items[graph->cursor];
	const struct function *function =
		symbols_function(app_model(graph->page.app)->session->symbols, frame->function);
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };
	struct canvas name = canvas_part(canvas, 0, 0, 1, canvas->width);

	if (graph->page.app->pattern) {
		AUTO_FREE char *matched = xasprintf(" matched %.2f%% ",
						    100 * flame_graph_share(graph, graph->matched));
		const struct canvas corner = canvas_take_right(&name, canvas_measure(matched));

		canvas_put(&corner, 0, 0, theme_block(HUE_MAGENTA, 1), matched);
	}
	const int x =
		canvas_name(&name, 0, 1, theme_style(STYLE_STRONG), graph->labels[frame->function]);
	if (function->object_path)
		canvas_printf(&name, 0, x + 2, theme_style(STYLE_FAINT), "in %s",
			      path_base(function->object_path));
	graph->style->describe(graph, frame, &text);
	describe_narrow_callees(graph, frame, &text);
	canvas_put(canvas, 1, 1, theme_style(STYLE_PLAIN), buffer_string(&text));
}

static void draw_top_line(const struct flame_graph *graph, struct canvas line)
{
	const struct canvas nowhere = canvas_part(&line, 0, 0, 0, 0);
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };

	if (graph->zoom)
		buffer_printf(&text, " zoomed to %.2f%% ",
			      100 * flame_graph_share(
					    graph, graph->flame.frames.items[graph->zoom].value));
	if (draw_level(graph, graph->base + (uint32_t)graph->area.height, &nowhere))
		buffer_printf(&text, " %s more ", glyph("\u2191", "^"));

	const struct canvas corner = canvas_take_right(&line, canvas_measure(buffer_string(&text)));
	canvas_put(&corner, 0, 0, theme_style(STYLE_KEY), buffer_string(&text));
	graph->style->draw_legend(graph, &line);
}

void flame_graph_draw(struct page *page, const struct canvas *canvas)
{
	struct flame_graph *graph = (struct flame_graph *)page;
	struct canvas *area = &graph->area;

	*area = *canvas;
	if (!graph->flame.frames.items[0].value) {
		canvas_put(canvas, 0, 1, theme_style(STYLE_FAINT),
			   "Nothing to show: no event has this metric");
		return;
	}

	const struct canvas details =
		canvas_take_bottom(area, canvas->height >= LINES_FOR_DETAILS ? 2 : 0);
	const struct canvas top = canvas_take_top(area, canvas->height >= LINES_FOR_LEGEND);
	flame_graph_match(graph);
	scroll_to_cursor(graph);
	for (int y = 0; y < area->height; y++) {
		const struct canvas line =
			canvas_part(area, area->height - 1 - y, 0, 1, area->width);

		draw_level(graph, graph->base + (uint32_t)y, &line);
	}
	draw_top_line(graph, top);
	draw_details(graph, &details);
	snprintf(page->position, sizeof(page->position), "depth %" PRIu32 "/%zu",
		 graph->flame.frames.items[graph->cursor].depth, graph->flame.levels.count - 2);
}
