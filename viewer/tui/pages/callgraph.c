/* The selected function's neighbours as boxes, joined by arcs that show their weight. */
#include "config.h"

#include "viewer/tui/app.h"
#include "viewer/tui/figures.h"
#include "viewer/tui/kept_function.h"
#include "viewer/tui/list.h"
#include "viewer/tui/pages.h"

enum side {
	CALLERS,
	CENTRE,
	CALLEES,
	SIDES,
};

enum {
	BOX_HEIGHT = 3,
	GUTTER = 8,
	WIDEST_BOX = 60,
};

struct wing {
	ranking boxes; /* the heaviest first, unless the user has another order */
	size_t cursor, top, shown;
	struct canvas area; /* of the boxes, as last drawn */
};

struct graph {
	struct page page;
	struct kept_function centre;
	size_t metric;
	struct function_value value;
	struct wing wings[SIDES];
	enum side side;
};

static function_id selected(const struct graph *graph)
{
	const struct wing *wing = &graph->wings[graph->side];

	return wing->boxes.items[wing->cursor].function;
}

static void select_function(struct graph *graph, enum side side, function_id function)
{
	struct wing *wing = &graph->wings[side];

	graph->side = CENTRE;
	for (size_t i = 0; i < wing->boxes.count; i++) {
		if (wing->boxes.items[i].function == function) {
			graph->side = side;
			wing->cursor = i;
		}
	}
}

static void gather(struct graph *graph, struct model *model)
{
	const function_id centre = graph->centre.id;
	struct wing *wings = graph->wings;

	for (size_t i = 0; i < SIDES; i++)
		wings[i].boxes.count = wings[i].cursor = 0;
	graph->value = model_values(model, graph->metric)[centre];
	vector_push(&wings[CENTRE].boxes, (struct ranked){ graph->value.inclusive, 0, centre, 0 });
	vector_for_each (arc, model_arcs(model, graph->metric)) {
		if (arc->through && arc->callee == centre)
			vector_push(&wings[CALLERS].boxes,
				    (struct ranked){ arc->for_callee, 0, arc->caller, 0 });
		if (arc->through && arc->caller == centre)
			vector_push(&wings[CALLEES].boxes,
				    (struct ranked){ arc->for_caller, 0, arc->callee, 0 });
	}
	model_rank(model, &wings[CALLERS].boxes);
	model_rank(model, &wings[CALLEES].boxes);
}

static struct error *fill(struct page *page)
{
	struct graph *graph = (struct graph *)page;
	struct model *model = app_model(page->app);
	const struct measure *sort = model_sort_measure(model);

	page->tab = &callers_page;
	if (!sort)
		return error_new("no metric is chosen");
	if (!graph->centre.name || kept_function_find(&graph->centre, model) == TOTAL_FUNCTION) {
		free(graph->centre.name);
		graph->centre =
			function_keep(model, function_or_hottest(model, page->app->focus.function));
		graph->side = CENTRE;
	}
	graph->metric = sort->metric;
	gather(graph, model);
	select_function(graph, graph->side, page->app->focus.function);
	return NULL;
}

static void deinit(struct page *page)
{
	struct graph *graph = (struct graph *)page;

	free(graph->centre.name);
	for (size_t i = 0; i < SIDES; i++)
		vector_deinit(&graph->wings[i].boxes);
}

/* A value that does not fit is left out, as part of one would mislead. */
static void draw_edge(const struct canvas *box, int y, struct paint paint, const char *label)
{
	const int width = canvas_measure(label) + 2;

	canvas_fill(box, y, 0, box->width, paint, glyph("\u2500", "-"));
	canvas_fill(box, y, 0, 1, paint, glyph(y ? "\u2570" : "\u256d", "+"));
	canvas_fill(box, y, box->width - 1, 1, paint, glyph(y ? "\u256f" : "\u256e", "+"));
	if (*label && width + 2 <= box->width)
		canvas_printf(box, y, box->width - width - 1, paint, " %s ", label);
}

static void draw_box(const struct graph *graph, enum side side, size_t index,
		     const struct canvas *box)
{
	const struct model *model = app_model(graph->page.app);
	const struct ranked *entry = &graph->wings[side].boxes.items[index];
	const bool is_selected = side == graph->side && index == graph->wings[side].cursor;
	const struct paint frame = theme_style(side == CENTRE ? STYLE_HEADING : STYLE_FAINT);
	const struct canvas inside = canvas_part(box, 1, 1, 1, box->width - 2);
	struct paint text = theme_style(side == CENTRE ? STYLE_STRONG : STYLE_PLAIN);

	draw_edge(box, 0, frame, "");
	draw_edge(box, 2, frame, figure_of(model, graph->metric, entry->value).text);
	canvas_fill(box, 1, 0, box->width, frame, glyph("\u2502", "|"));
	text = is_selected ? theme_selected(text) : text;
	canvas_fill(&inside, 0, 0, inside.width, text, " ");
	canvas_put(&inside, 0, 0, text, is_selected ? ">" : "");
	canvas_name(&inside, 0, 1, text, model->labels[entry->function]);
}

static const char *line_for(double share)
{
	return share >= 0.25   ? glyph("\u2501", "=")
	       : share >= 0.05 ? glyph("\u2500", "-")
			       : glyph("\u2504", ".");
}

static const char *joint(bool up, bool down, bool left, bool right)
{
	static const char *const joints[4][4] = {
		{ " ", "\u2500", "\u2500", "\u2500" },
		{ "\u2502", "\u256d", "\u256e", "\u252c" },
		{ "\u2502", "\u2570", "\u256f", "\u2534" },
		{ "\u2502", "\u251c", "\u2524", "\u253c" },
	};

	return glyph(joints[2 * up + down][2 * left + right], left || right ? "+" : "|");
}

/* The arcs of a wing meet in one upright line, which the centre is joined to at @middle. */
static void draw_arcs(const struct graph *graph, enum side side, const struct canvas *gutter,
		      int middle)
{
	const struct wing *wing = &graph->wings[side];
	const struct paint faint = theme_style(STYLE_FAINT);
	const bool is_left = side == CALLERS;
	const int first = wing->area.y - gutter->y + 1, bus = is_left ? GUTTER - 2 : 1;
	const int last = first + ((int)wing->shown - 1) * BOX_HEIGHT;
	const int top = MIN(first, middle), bottom = MAX(last, middle);

	for (int y = top; wing->shown && y <= bottom; y++) {
		const bool has_box = y >= first && y <= last && (y - first) % BOX_HEIGHT == 0;

		canvas_fill(gutter, y, bus, 1, faint,
			    joint(y > top, y < bottom, is_left ? has_box : y == middle,
				  is_left ? y == middle : has_box));
		if (y == middle)
			canvas_fill(gutter, y, is_left ? GUTTER - 1 : 0, 1, faint,
				    is_left ? glyph("\u25b8", ">") : glyph("\u2500", "-"));
		if (!has_box)
			continue;
		const size_t index = wing->top + (size_t)((y - first) / BOX_HEIGHT);
		const double share =
			share_of(wing->boxes.items[index].value, graph->value.inclusive);
		const int x = is_left ? 0 : 2;

		canvas_fill(gutter, y, x, GUTTER - 2, theme_heat(share), line_for(share));
		if (!is_left)
			canvas_fill(gutter, y, GUTTER - 1, 1, theme_heat(share),
				    glyph("\u25b8", ">"));
		canvas_put(gutter, y - 1, x + is_left, theme_heat(share),
			   figure_of_share(share).text);
	}
}

static void draw_wing(struct graph *graph, enum side side, struct canvas column)
{
	struct wing *wing = &graph->wings[side];
	const struct canvas head = canvas_take_top(&column, column.height > BOX_HEIGHT);
	const size_t count = wing->boxes.count;
	const char *title =
		side == CALLERS ? "Callers"
		: side == CALLEES
			? "Callees"
			: app_model(graph->page.app)->session->metrics.items[graph->metric].title;

	wing->shown = MIN(count, (size_t)MAX(column.height / BOX_HEIGHT, 1));
	wing->top = MAX(MIN(wing->top, wing->cursor) + wing->shown, wing->cursor + 1) - wing->shown;
	wing->top = MIN(wing->top, count - wing->shown);
	const int height = (int)wing->shown * BOX_HEIGHT;
	wing->area = canvas_part(&column, (column.height - height) / 2, 0, height, column.width);

	const int x = canvas_put(&head, 0, 1, theme_style(STYLE_HEADING), title);
	if (!count)
		canvas_put(&head, 0, x, theme_style(STYLE_FAINT), ": none");
	else if (wing->shown < count)
		canvas_printf(&head, 0, x, theme_style(STYLE_FAINT), " %zu-%zu/%zu", wing->top + 1,
			      wing->top + wing->shown, count);
	for (size_t i = 0; i < wing->shown; i++) {
		const struct canvas box =
			canvas_part(&wing->area, (int)i * BOX_HEIGHT, 0, BOX_HEIGHT, column.width);

		draw_box(graph, side, wing->top + i, &box);
	}
}

static void draw_values(const struct graph *graph, const struct canvas *canvas)
{
	const struct model *model = app_model(graph->page.app);
	const uint64_t total = model->profile->totals[graph->metric];

	canvas_printf(canvas, 0, 1, theme_style(STYLE_PLAIN), "%s of all",
		      figure_of_share(share_of(graph->value.inclusive, total)).text);
	canvas_printf(canvas, 1, 1, theme_style(STYLE_PLAIN), "%s itself",
		      figure_of(model, graph->metric, graph->value.exclusive).text);
}

static void draw(struct page *page, const struct canvas *canvas)
{
	struct graph *graph = (struct graph *)page;
	struct canvas rest = *canvas;
	const struct canvas strip = canvas_take_bottom(&rest, rest.height > 3 * BOX_HEIGHT);
	const int width = MIN(MAX((rest.width - 2 * GUTTER) / SIDES, 0), WIDEST_BOX);
	const int left = MAX((rest.width - 2 * GUTTER - SIDES * width) / 2, 0),
		  step = width + GUTTER;

	for (enum side side = CALLERS; side < SIDES; side++)
		draw_wing(graph, side,
			  canvas_part(&rest, 0, left + (int)side * step, rest.height, width));

	const int middle = graph->wings[CENTRE].area.y - rest.y + 1;
	const struct canvas in = canvas_part(&rest, 0, left + width, rest.height, GUTTER);
	const struct canvas out = canvas_part(&rest, 0, left + width + step, rest.height, GUTTER);
	const struct canvas below = canvas_part(&rest, middle + 2, left + step, 2, width);
	draw_arcs(graph, CALLERS, &in, middle);
	draw_arcs(graph, CALLEES, &out, middle);
	draw_values(graph, &below);
	canvas_name(&strip, 0, 1, theme_style(STYLE_STRONG),
		    app_model(page->app)->labels[selected(graph)]);
}

/* A step past a wing makes its box the centre, and goes on to the first box beyond. */
static void step_to(struct graph *graph, enum side side)
{
	struct model *model = app_model(graph->page.app);
	const function_id function = selected(graph);

	if (graph->side == side && function != TOTAL_FUNCTION) {
		const function_id old = graph->centre.id;

		free(graph->centre.name);
		graph->centre = function_keep(model, function);
		gather(graph, model);
		select_function(graph, CALLEES - side, old);
		graph->side = CENTRE;
	}
	if (graph->side == CALLEES - side)
		graph->side = CENTRE;
	else if (graph->wings[side].boxes.count)
		graph->side = side;
}

static void move(struct wing *wing, long boxes)
{
	wing->cursor = (size_t)MIN(MAX((long)wing->cursor + boxes, 0), (long)wing->boxes.count - 1);
}

static bool handle_mouse(struct graph *graph, const struct input *input)
{
	int y, x;

	for (enum side side = CALLERS; side < SIDES; side++) {
		struct wing *wing = &graph->wings[side];

		if (!wing->boxes.count || !canvas_holds(&wing->area, input, &y, &x))
			continue;
		graph->side = side;
		move(wing, input->key == INPUT_WHEEL_UP ? -1
			   : input->key == INPUT_WHEEL_DOWN
				   ? 1
				   : (long)wing->top + y / BOX_HEIGHT - (long)wing->cursor);
		return true;
	}
	return false;
}

static bool handle(struct page *page, const struct input *input)
{
	struct graph *graph = (struct graph *)page;
	struct wing *wing = &graph->wings[graph->side];
	const long shown = (long)wing->shown, all = (long)wing->boxes.count;
	const enum motion motion = input_motion(input->key);

	if (is_mouse(input->key) && !handle_mouse(graph, input))
		return false;
	if (is_activation(input) && selected(graph) != TOTAL_FUNCTION)
		app_open(page->app, graph->side == CENTRE ? &callers_page : &callgraph_page);
	else if (motion == MOTION_LEFT || motion == MOTION_RIGHT)
		step_to(graph, motion == MOTION_LEFT ? CALLERS : CALLEES);
	else if (motion != MOTION_NONE)
		move(wing, motion_rows(motion, shown, all));
	else if (input->key == 'x')
		app_open(page->app, &callers_page);
	else
		return is_mouse(input->key);
	return true;
}

static void tell_focus(const struct page *page, struct focus *focus)
{
	focus->function = selected((const struct graph *)page);
}

static bool search(struct page *page, const regex_t *pattern, int step)
{
	struct graph *graph = (struct graph *)page;
	size_t count = 0, at = graph->wings[graph->side].cursor;

	for (enum side side = CALLERS; side < SIDES; side++) {
		at += side < graph->side ? graph->wings[side].boxes.count : 0;
		count += graph->wings[side].boxes.count;
	}
	at += count + (size_t)step;
	for (size_t tried = 0; tried < count; tried++, at += count + (size_t)(step ?: 1)) {
		enum side side = CALLERS;
		size_t index = at %= count;

		while (side < CALLEES && index >= graph->wings[side].boxes.count)
			index -= graph->wings[side++].boxes.count;
		const function_id function = graph->wings[side].boxes.items[index].function;
		if (regexec(pattern, app_model(page->app)->labels[function], 0, NULL, 0) == 0) {
			select_function(graph, side, function);
			return true;
		}
	}
	return false;
}

const struct page_ops callgraph_page = {
	.name = "callgraph",
	.never_compares = true,
	.title = "Graph",
	.summary = "the selected function's neighbours, as boxes and weighted arcs",
	.has_no_tab = true,
	.keys = (const struct key_help[]){ { "Left/Right", "walk to the callers or the callees",
					     "walk" },
					   { "Enter", "centre on this one", "re-centre" },
					   { "x", "the same as a list", "list" },
					   { 0 } },
	.size = sizeof(struct graph),
	.fill = fill,
	.deinit = deinit,
	.draw = draw,
	.handle = handle,
	.tell_focus = tell_focus,
	.search = search,
};
