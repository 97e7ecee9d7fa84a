/* Moving about in a flame graph. The cursor is always in the zoomed frame, or one of its callers.
 */
#include "config.h"

#include "viewer/tui/flame_graph.h"

#include "collector/base/text.h"
#include "viewer/reader/progress.h"
#include "viewer/views/layout.h"

enum {
	WHEEL_STEP = 3
};

/* A frame that has so much of its caller is no fork in the path. */
#define TRUNK_SHARE 0.9

static const struct flame_frame *frame_of(const struct flame_graph *graph, uint32_t index)
{
	return &graph->flame.frames.items[index];
}

static uint32_t index_of(const struct flame_graph *graph, const struct flame_frame *frame)
{
	return (uint32_t)(frame - graph->flame.frames.items);
}

/* Whether one of the two stands on the other. */
static bool overlap(const struct flame_frame *a, const struct flame_frame *b)
{
	return a->start < b->start + b->value && b->start < a->start + a->value;
}

static void select_frame(struct flame_graph *graph, uint32_t index)
{
	graph->cursor = graph->tip = index;
	while (graph->zoom && !overlap(frame_of(graph, graph->zoom), frame_of(graph, index)))
		graph->zoom = frame_of(graph, graph->zoom)->parent;
}

/* The frame itself if it has none. */
static uint32_t widest_callee(const struct flame_graph *graph, uint32_t index)
{
	const struct flame_frame *frame = frame_of(graph, index);
	uint32_t widest = frame->callee_count ? frame->first_callee : index;

	for (uint32_t i = widest; i < frame->first_callee + frame->callee_count; i++)
		if (frame->callee_count &&
		    frame_of(graph, i)->value > frame_of(graph, widest)->value)
			widest = i;
	return widest;
}

/* The widest frame of the selected function, or else where the start-up frames end. */
static uint32_t first_selection(const struct flame_graph *graph)
{
	const function_id wanted = graph->page.app->focus.function;
	uint32_t found = 0;

	for (uint32_t i = 1; wanted != TOTAL_FUNCTION && i < graph->flame.frames.count; i++)
		if (frame_of(graph, i)->function == wanted &&
		    (!found || frame_of(graph, i)->value > frame_of(graph, found)->value))
			found = i;
	if (found)
		return found;
	for (uint32_t next; (next = widest_callee(graph, found)) != found; found = next)
		if (flame_graph_share(graph, frame_of(graph, next)->value) < TRUNK_SHARE)
			break;
	return found;
}

/* The frame of @graph with the callers that @index has in @old, or as many of them as there are. */
static uint32_t find_again(const struct flame_graph *graph, const struct flame_graph *old,
			   uint32_t index)
{
	const struct flame_frame *wanted = frame_of(old, index);
	uint32_t found = 0;

	for (uint32_t depth = 1; depth <= wanted->depth; depth++) {
		const char *label =
			old->labels[flame_at(&old->flame, depth, wanted->start)->function];
		const uint32_t first = frame_of(graph, found)->first_callee;
		const uint32_t end = first + frame_of(graph, found)->callee_count;
		uint32_t i = first;

		while (i < end && !text_equal(graph->labels[frame_of(graph, i)->function], label))
			i++;
		if (i == end)
			break;
		found = i;
	}
	return found;
}

void flame_graph_show(struct flame_graph *graph, const struct node *nodes, size_t count,
		      const uint64_t *values, char **labels)
{
	struct flame_graph old = *graph;

	graph->flame = flame_of(nodes, count, values, labels, 0);
	graph->labels = labels;
	graph->matches = NULL;
	if (progress_is_cancelled()) {
		/* The old one has the user's place, for the next try. */
		flame_graph_deinit(&graph->page);
		*graph = old;
		return;
	}
	if (old.flame.frames.count > 1) {
		graph->zoom = find_again(graph, &old, old.zoom);
		select_frame(graph, find_again(graph, &old, old.cursor));
	} else {
		select_frame(graph, first_selection(graph));
	}
	flame_graph_deinit(&old.page);
}

void flame_graph_deinit(struct page *page)
{
	struct flame_graph *graph = (struct flame_graph *)page;

	flame_deinit(&graph->flame);
	for (char **label = graph->labels; label && *label; label++)
		free(*label);
	free(graph->labels);
	free(graph->matches);
}

void flame_graph_format(const struct flame_graph *graph, uint64_t value, struct buffer *text)
{
	const struct cell cell = cell_of_unit(graph->unit, value);

	if (value)
		cell_format(&cell, text);
	else
		buffer_append_byte(text, '0');
	buffer_append_string(text, graph->unit == UNIT_NANOSECONDS ? " s"
				   : graph->unit == UNIT_BYTES	   ? " bytes"
								   : "");
}

double flame_graph_share(const struct flame_graph *graph, uint64_t value)
{
	return value ? (double)value / (double)frame_of(graph, 0)->value : 0;
}

bool flame_graph_is_narrow(const struct flame_graph *graph, const struct flame_frame *frame)
{
	return (unsigned __int128)frame->value * (unsigned)graph->area.width <
	       frame_of(graph, graph->zoom)->value;
}

const struct flame_frame *flame_graph_at(const struct flame_graph *graph, uint32_t depth, int x)
{
	const struct flame_frame *zoom = frame_of(graph, graph->zoom);
	const unsigned __int128 middle = (unsigned __int128)zoom->value * (2 * (unsigned)x + 1);

	return flame_at(&graph->flame, depth,
			zoom->start + (uint64_t)(middle / 2 / (unsigned)graph->area.width));
}

static void climb(struct flame_graph *graph, long levels)
{
	for (; levels < 0 && graph->cursor; levels++)
		graph->cursor = frame_of(graph, graph->cursor)->parent;
	for (; levels > 0 && frame_of(graph, graph->cursor)->callee_count; levels--) {
		const uint32_t depth = frame_of(graph, graph->cursor)->depth + 1;
		const struct flame_frame *tip = frame_of(graph, graph->tip);

		if (tip->depth < depth)
			tip = frame_of(graph, graph->zoom);
		if (tip->depth < depth)
			select_frame(graph, widest_callee(graph, graph->cursor));
		else
			graph->cursor = index_of(graph, flame_at(&graph->flame, depth, tip->start));
	}
}

static void step_aside(struct flame_graph *graph, int step)
{
	const uint32_t next = graph->cursor + (uint32_t)step;

	if (next < graph->flame.frames.count &&
	    frame_of(graph, next)->depth == frame_of(graph, graph->cursor)->depth &&
	    overlap(frame_of(graph, next), frame_of(graph, graph->zoom)))
		select_frame(graph, next);
}

/* To the next frame that has a name to read, if there is one. */
static void move_aside(struct flame_graph *graph, int step)
{
	const struct flame_frame *from = frame_of(graph, graph->cursor);

	for (int i = 0; i < graph->area.width; i++) {
		const struct flame_frame *frame = flame_graph_at(
			graph, from->depth, step > 0 ? i : graph->area.width - 1 - i);

		if (frame && COMPARE(frame, from) == step && !flame_graph_is_narrow(graph, frame)) {
			select_frame(graph, index_of(graph, frame));
			return;
		}
	}
	step_aside(graph, step);
}

/* Callers of the same width would look the same. */
static void zoom_out(struct flame_graph *graph)
{
	const uint64_t value = frame_of(graph, graph->zoom)->value;

	while (graph->zoom && frame_of(graph, graph->zoom)->value == value)
		graph->zoom = frame_of(graph, graph->zoom)->parent;
}

static bool handle_click(struct flame_graph *graph, const struct input *input)
{
	int y, x;

	if (!canvas_holds(&graph->area, input, &y, &x))
		return false;
	const struct flame_frame *frame =
		flame_graph_at(graph, graph->base + (uint32_t)(graph->area.height - 1 - y), x);
	if (frame)
		select_frame(graph, index_of(graph, frame));
	if (frame && input->key == INPUT_DOUBLE_CLICK)
		graph->zoom = graph->cursor;
	return true;
}

static bool handle_motion(struct flame_graph *graph, enum motion motion)
{
	const long page = MAX(graph->area.height, 2), all = (long)graph->flame.levels.count;

	if (motion == MOTION_LEFT || motion == MOTION_RIGHT)
		move_aside(graph, motion == MOTION_LEFT ? -1 : 1);
	climb(graph, -motion_rows(motion, page, all));
	return motion != MOTION_NONE;
}

bool flame_graph_handle(struct page *page, const struct input *input)
{
	struct flame_graph *graph = (struct flame_graph *)page;

	switch (input->key) {
	case INPUT_CLICK:
	case INPUT_DOUBLE_CLICK:
		return handle_click(graph, input);
	case INPUT_WHEEL_UP:
	case INPUT_WHEEL_DOWN:
		climb(graph, input->key == INPUT_WHEEL_UP ? WHEEL_STEP : -WHEEL_STEP);
		return true;
	case INPUT_ENTER:
	case '+':
	case '=':
		graph->zoom = graph->cursor;
		return true;
	case '-':
		zoom_out(graph);
		return true;
	case '0':
		graph->zoom = 0;
		return true;
	case '{':
	case '}':
		step_aside(graph, input->key == '{' ? -1 : 1);
		return true;
	case '*':
		graph->tip = graph->cursor;
		return handle_motion(graph, MOTION_FIRST);
	default:
		return handle_motion(graph, input_motion(input->key));
	}
}

void flame_graph_tell_focus(const struct page *page, struct focus *focus)
{
	const struct flame_graph *graph = (const struct flame_graph *)page;

	focus->function = frame_of(graph, graph->cursor)->function;
}

void flame_graph_match(struct flame_graph *graph)
{
	const struct app *app = graph->page.app;
	size_t count = 1;

	if (graph->matches && graph->search_count == app->search_count)
		return;
	while (graph->labels[count])
		count++;
	free(graph->matches);
	graph->matches = xcalloc(count, sizeof(*graph->matches));
	graph->search_count = app->search_count;
	for (function_id id = TOTAL_FUNCTION + 1; app->pattern && id < count; id++)
		graph->matches[id] = regexec(app->pattern, graph->labels[id], 0, NULL, 0) == 0;
	graph->matched = app->pattern ? flame_marked_value(&graph->flame, graph->matches) : 0;
}

/* Matches are visited from the widest to the narrowest. */
static int search_order(const struct flame_frame *a, const struct flame_frame *b)
{
	return COMPARE(b->value, a->value) ?: COMPARE(a, b);
}

bool flame_graph_search(struct page *page, const regex_t *pattern UNUSED, int step)
{
	struct flame_graph *graph = (struct flame_graph *)page;
	const struct flame_frame *from = frame_of(graph, graph->cursor), *first = NULL,
				 *next = NULL;
	const int onwards = step ?: 1;

	flame_graph_match(graph);
	vector_for_each (frame, &graph->flame.frames) {
		if (!graph->matches[frame->function])
			continue;
		if (!first || search_order(first, frame) == onwards)
			first = frame;
		if (step && search_order(frame, from) == step &&
		    (!next || search_order(next, frame) == step))
			next = frame;
	}
	if (first)
		select_frame(graph, index_of(graph, next ?: first));
	return first;
}
