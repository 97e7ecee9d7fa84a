/* The differential flame graph: the call paths of two experiments, coloured by their change. */
#include "config.h"

#include "viewer/tui/flame_graph.h"
#include "viewer/tui/pages.h"
#include "viewer/views/compared.h"

enum widths {
	WIDTHS_BOTH, /* so that what is gone shows as well as what is new */
	WIDTHS_AFTER,
	WIDTHS_BEFORE,
	WIDTHS_COUNT,
};

struct change {
	uint64_t before, after;
	bool is_significant;
};

struct state {
	struct flame_graph graph;
	enum widths widths;
	size_t side; /* counted from the last */
	size_t metric;
	const char *before, *after;
	struct change *changes; /* by node */
};

static const char *mark_of(bool has_grown)
{
	return has_grown ? glyph("\u25b2", "+") : glyph("\u25bc", "-");
}

static struct frame_look look(const struct flame_graph *graph, const struct flame_frame *frame)
{
	const struct change *change = &((const struct state *)graph)->changes[frame->node];
	const bool has_grown = change->after > change->before;
	const double kept = (double)MIN(change->before, change->after) /
			    (double)MAX(change->before, change->after);

	if (!change->is_significant)
		return (struct frame_look){ theme_block(HUE_GREY, 0.25), NULL };
	/* The deepest shade is for what has doubled or halved. */
	return (struct frame_look){ theme_block(has_grown ? HUE_RED : HUE_BLUE, 1.5 * (1 - kept)),
				    mark_of(has_grown) };
}

static void draw_legend(const struct flame_graph *graph, const struct canvas *line)
{
	static const char *const widths[] = { "both", "after", "before" };
	const struct state *state = (const struct state *)graph;
	const struct session *session = app_model(graph->page.app)->session;
	int x = canvas_printf(line, 0, 1, theme_block(HUE_RED, 0.5), "%sgrew", mark_of(true));

	x = canvas_printf(line, 0, x + 1, theme_block(HUE_BLUE, 0.5), "%sshrank", mark_of(false));
	x = canvas_printf(line, 0, x + 2, theme_style(STYLE_STRONG), "%s %s %s", state->before,
			  glyph("\u2192", "->"), state->after);
	x = canvas_put(line, 0, x + 2, theme_style(STYLE_HEADING),
		       session->metrics.items[state->metric].title);
	canvas_printf(line, 0, x + 2, theme_style(STYLE_FAINT), "widths: %s",
		      widths[state->widths]);
}

static void describe(const struct flame_graph *graph, const struct flame_frame *frame,
		     struct buffer *text)
{
	const struct change *change = &((const struct state *)graph)->changes[frame->node];
	const uint64_t before = change->before, after = change->after;

	flame_graph_format(graph, before, text);
	buffer_printf(text, " %s ", glyph("\u2192", "->"));
	flame_graph_format(graph, after, text);
	if (before == after) {
		buffer_append_string(text, "  no change");
		return;
	}
	buffer_append_string(text, after > before ? "  +" : "  -");
	flame_graph_format(graph, MAX(before, after) - MIN(before, after), text);
	if (before && after)
		buffer_printf(text, "  x%.3f", (double)after / (double)before);
	else
		buffer_append_string(text, before ? "  gone" : "  new");
	if (!change->is_significant)
		buffer_append_string(text, "  may be noise");
}

static void show(struct state *state, struct comparison *comparison, size_t side)
{
	node_list nodes = flame_merge_sides(comparison);
	AUTO_FREE uint64_t *widths = xcalloc(nodes.count, sizeof(*widths));

	free(state->changes);
	state->changes = xcalloc(nodes.count, sizeof(*state->changes));
	for (node_id id = 0; id < nodes.count; id++) {
		const struct quantity quantity = { id, state->metric, true };
		const struct change change = { comparison_value(comparison, 0, quantity),
					       comparison_value(comparison, side, quantity),
					       comparison_differs(comparison, side, quantity) };

		state->changes[id] = change;
		widths[id] = (state->widths == WIDTHS_AFTER ? 0 : change.before) +
			     (state->widths == WIDTHS_BEFORE ? 0 : change.after);
	}
	/* The tree has one build's id for each function. */
	function_id *focus = &state->graph.page.app->focus.function;
	*focus = comparison->matches[*focus];
	flame_graph_show(&state->graph, nodes.items, nodes.count, widths,
			 compared_labels(comparison));
	vector_deinit(&nodes);
}

static struct error *fill(struct page *page)
{
	static const struct flame_style style = { look, draw_legend, describe };
	struct state *state = (struct state *)page;
	struct model *model = app_model(page->app);
	const struct measure *measure = model_sort_measure(model);
	AUTO(comparison_destroy) struct comparison *comparison = NULL;

	page->tab = &compare_page;
	if (!measure)
		return error_new("there is no metric to draw; m chooses one");
	struct error *err = compare_load(model, false, &comparison);
	if (err)
		return err;

	const size_t last = comparison->sides.count - 1, side = last - state->side % last;
	const struct metric *metric = &model->session->metrics.items[measure->metric];
	state->metric = measure->metric;
	state->before = comparison->sides.items[0].name;
	state->after = comparison->sides.items[side].name;
	if (!comparison_has_metric(comparison, 0, state->metric) ||
	    !comparison_has_metric(comparison, side, state->metric))
		return error_new("%s was not recorded in both %s and %s", metric->title,
				 state->before, state->after);
	state->graph.style = &style;
	state->graph.unit = metric->unit;
	show(state, comparison, side);
	return NULL;
}

static void deinit(struct page *page)
{
	free(((struct state *)page)->changes);
	flame_graph_deinit(page);
}

static bool handle(struct page *page, const struct input *input)
{
	struct state *state = (struct state *)page;

	if (input->key != 'x' && input->key != ' ')
		return flame_graph_handle(page, input);
	if (input->key == 'x')
		state->widths = (state->widths + 1) % WIDTHS_COUNT;
	else
		state->side++;
	app_before_change(page->app);
	app_changed(page->app);
	return true;
}

static bool is_offered(const struct page_ops *ops UNUSED, const struct model *model)
{
	return comparison_has_sides(model->session);
}

const struct page_ops flame_diff_page = {
	.name = "flame-diff",
	.title = "Flame diff",
	.summary = "a flame graph of two experiments: what grew and what shrank",
	.key = 'D',
	.has_no_tab = true,
	.keys =
		(const struct key_help[]){
			FLAME_GRAPH_KEYS,
			{ "x", "widths of both, the later or the base", "widths" },
			{ "Space", "hold another experiment against the base", NULL },
			{ 0 } },
	.size = sizeof(struct state),
	.is_offered = is_offered,
	.fill = fill,
	.deinit = deinit,
	.draw = flame_graph_draw,
	.handle = handle,
	.tell_focus = flame_graph_tell_focus,
	.search = flame_graph_search,
};
