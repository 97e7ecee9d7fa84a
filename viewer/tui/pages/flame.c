/* The flame graph of the metric that gives the order. */
#include "config.h"

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "viewer/tui/flame_graph.h"
#include "viewer/tui/pages.h"

/* For the costliest load objects. Magenta is kept for matches, and grey for all the rest. */
/* The last is that of the kernel and its modules, where they have frames. */
#define KERNEL_HUE (ARRAY_SIZE(object_hues) - 1)
static const enum hue object_hues[] = { HUE_ORANGE, HUE_GREEN,	HUE_BLUE,
					HUE_CYAN,   HUE_YELLOW, HUE_RED };

/* By a function's exclusive share. */
static const struct {
	double least;
	enum hue hue;
	double strength;
	const char *title;
} heats[] = {
	{ 0.25, HUE_RED, 1, "25%" },
	{ 0.05, HUE_ORANGE, 1, "5%" },
	{ 0.005, HUE_YELLOW, 0.5, "0.5%" },
	{ 0, HUE_GREY, 0.25, "less" },
};

struct object_cost {
	const char *name;
	uint64_t value;
};

struct state {
	struct flame_graph graph;
	size_t metric;
	bool shows_heat, has_kernel;
	VECTOR(struct object_cost) objects; /* the costliest first */
};

static int by_cost(const void *left, const void *right)
{
	const struct object_cost *a = left, *b = right;

	return COMPARE(b->value, a->value) ?: strcmp(a->name, b->name);
}

static size_t find_object(const struct state *state, const char *path)
{
	size_t i = 0;

	while (i < state->objects.count &&
	       !text_equal(state->objects.items[i].name, path_base(path)))
		i++;
	return i;
}

static void rank_objects(struct state *state, struct model *model)
{
	const struct function_value *values = model_values(model, state->metric);

	state->objects.count = 0;
	state->has_kernel = false;
	for (function_id id = 0; model->labels[id]; id++) {
		const struct function *function = symbols_function(model->session->symbols, id);
		const char *path = function->object_path;

		state->has_kernel |= function->is_kernel;
		if (!path || function->is_kernel || !values[id].inclusive)
			continue;
		const size_t index = find_object(state, path);
		if (index == state->objects.count)
			vector_push(&state->objects, (struct object_cost){ path_base(path), 0 });
		state->objects.items[index].value += values[id].exclusive;
	}
	vector_sort(&state->objects, by_cost);
	state->objects.count =
		MIN(state->objects.count, ARRAY_SIZE(object_hues) - state->has_kernel);
}

static struct frame_look look(const struct flame_graph *graph, const struct flame_frame *frame)
{
	const struct state *state = (const struct state *)graph;
	struct model *model = app_model(graph->page.app);
	const struct function *function =
		symbols_function(model->session->symbols, frame->function);

	if (state->shows_heat && frame->depth) {
		const double share = flame_graph_share(
			graph, model_values(model, state->metric)[frame->function].exclusive);
		size_t i = 0;

		while (share < heats[i].least)
			i++;
		return (struct frame_look){ theme_block(heats[i].hue, heats[i].strength), NULL };
	}

	const size_t index =
		function->object_path ? find_object(state, function->object_path) : SIZE_MAX;
	if (index >= state->objects.count && !function->is_kernel)
		return (struct frame_look){ theme_block(HUE_GREY, 0.25), NULL };
	/* Shades tell neighbours apart; the palest is for inlined functions. */
	const unsigned shade = 1 + hash_bytes(function->name, strlen(function->name)) % 3;
	return (struct frame_look){ theme_block(
					    object_hues[function->is_kernel ? KERNEL_HUE : index],
					    function->is_inlined ? 0 : shade / 4.0),
				    NULL };
}

static void draw_legend(const struct flame_graph *graph, const struct canvas *line)
{
	const struct state *state = (const struct state *)graph;
	const struct session *session = app_model(graph->page.app)->session;
	int x = canvas_printf(line, 0, 1, theme_style(STYLE_HEADING), "%s ",
			      session->metrics.items[state->metric].title);

	if (!theme_has_colour())
		return;
	if (state->shows_heat)
		x = canvas_put(line, 0, x + 1, theme_style(STYLE_FAINT), "exclusive, from");
	for (size_t i = 0; state->shows_heat && i < ARRAY_SIZE(heats); i++)
		x = canvas_printf(line, 0, x + 1, theme_block(heats[i].hue, heats[i].strength),
				  " %s ", heats[i].title);
	if (state->has_kernel && !state->shows_heat)
		x = canvas_put(line, 0, x + 1, theme_block(object_hues[KERNEL_HUE], 0.5),
			       " kernel ");
	for (size_t i = 0; !state->shows_heat && i < state->objects.count; i++)
		x = canvas_printf(line, 0, x + 1, theme_block(object_hues[i], 0.5), " %s ",
				  state->objects.items[i].name);
}

static void describe(const struct flame_graph *graph, const struct flame_frame *frame,
		     struct buffer *text)
{
	const uint64_t own = flame_own_value(&graph->flame, frame);

	flame_graph_format(graph, frame->value, text);
	buffer_printf(text, " %.2f%%  itself ", 100 * flame_graph_share(graph, frame->value));
	flame_graph_format(graph, own, text);
	buffer_printf(text, " %.2f%%", 100 * flame_graph_share(graph, own));
}

static struct error *fill(struct page *page)
{
	static const struct flame_style style = { look, draw_legend, describe };
	struct state *state = (struct state *)page;
	struct model *model = app_model(page->app);
	const struct measure *measure = model_sort_measure(model);

	if (!measure)
		return error_new("there is no metric to draw; m chooses one");
	state->metric = measure->metric;
	state->graph.style = &style;
	state->graph.unit = model->session->metrics.items[state->metric].unit;
	rank_objects(state, model);
	flame_graph_show(&state->graph, model->profile->nodes.items, model->profile->nodes.count,
			 profile_inclusive(model->profile, state->metric),
			 naming_labels(&model->session->naming, model->session->symbols));
	return NULL;
}

static void deinit(struct page *page)
{
	vector_deinit(&((struct state *)page)->objects);
	flame_graph_deinit(page);
}

static bool handle(struct page *page, const struct input *input)
{
	if (input->key != 'x')
		return flame_graph_handle(page, input);
	((struct state *)page)->shows_heat ^= true;
	return true;
}

const struct page_ops flame_page = {
	.name = "flame",
	.title = "Flame",
	.summary = "the flame graph: each call on its caller, as wide as its cost",
	.key = 'L',
	.never_compares = true,
	.keys = (const struct key_help[]){ FLAME_GRAPH_KEYS,
					   { "x", "colour by load object or by heat", "colours" },
					   { 0 } },
	.size = sizeof(struct state),
	.fill = fill,
	.deinit = deinit,
	.draw = flame_graph_draw,
	.handle = handle,
	.tell_focus = flame_graph_tell_focus,
	.search = flame_graph_search,
};
