#include "config.h"

#include "viewer/tui/pages/summary_panel.h"

#include <inttypes.h>

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "viewer/tui/figures.h"
#include "viewer/views/compared.h"
#include "viewer/views/measures.h"

enum {
	COLUMNS_FOR_SIDE = 150,
	SIDE_WIDTH = 64,
	LINES_FOR_STRIP = 12,
	LABEL_WIDTH = 9,
	MOST_TEXT_LINES = 4,
	TITLE_WIDTH = 21,
	VALUE_WIDTH = 13,
	SHARE_WIDTH = 7,
	FLAVOR_WIDTH = VALUE_WIDTH + SHARE_WIDTH,
};

struct canvas panel_take(const struct page *page, struct canvas *list)
{
	const bool is_switched = ((const struct panel_page *)page)->is_switched;

	if (list->width >= COLUMNS_FOR_SIDE && !is_switched) {
		struct canvas side = canvas_take_right(list, SIDE_WIDTH);

		for (int y = 0; y < side.height; y++)
			canvas_fill(&side, y, 0, 1, theme_style(STYLE_FAINT), glyph("\u2502", "|"));
		return canvas_take_right(&side, SIDE_WIDTH - 1);
	}
	if (list->width >= COLUMNS_FOR_SIDE || !is_switched)
		return canvas_take_bottom(list, list->height >= LINES_FOR_STRIP);

	struct canvas below = canvas_take_bottom(list, list->height * 3 / 5);
	const struct canvas rule = canvas_take_top(&below, 1);
	canvas_rule(&rule, 0, NULL);
	return below;
}

bool panel_handle(struct page *page, const struct input *input)
{
	((struct panel_page *)page)->is_switched ^= input->key == ' ';
	return input->key == ' ';
}

void panel_add_text(struct canvas *panel, const char *label, const char *text)
{
	const int x = *label ? 1 + LABEL_WIDTH : 1, room = MAX(panel->width - x - 1, 1);
	const int most = MIN(MAX(panel->height / 5, 1), MOST_TEXT_LINES);
	const struct paint paint = theme_style(*label ? STYLE_PLAIN : STYLE_STRONG);
	AUTO_FREE char *printable = text_printable(text ?: "");

	for (int count = 1; *(text = count == 1 ? printable : text) && count <= most; count++) {
		const struct canvas line = canvas_take_top(panel, 1);
		const char *rest = canvas_skip(text, room);

		canvas_put(&line, 0, 1, theme_style(STYLE_FAINT), count == 1 ? label : "");
		if (count == most)
			canvas_name(&line, 0, x, paint, text);
		else
			canvas_printf(&line, 0, x, paint, "%.*s", (int)(rest - text), text);
		text = rest;
	}
}

static void put_value(const struct canvas *line, int x, const struct model *model, size_t metric,
		      uint64_t value)
{
	const double share = share_of(value, model->profile->totals[metric]);
	struct figure figure = figure_of(model, metric, value);

	if (model->session->metrics.items[metric].is_ratio) {
		canvas_printf(line, 0, x, theme_style(STYLE_PLAIN), "%*s", VALUE_WIDTH,
			      value ? figure.text : "");
		return;
	}
	/* A number that is too long would run into its neighbour. */
	if (text_ends_with(figure.text, " bytes"))
		*strchr(figure.text, ' ') = '\0';
	canvas_printf(line, 0, x, theme_style(STYLE_PLAIN), "%*s%*s", VALUE_WIDTH, figure.text,
		      SHARE_WIDTH, figure_of_share(share).text);
}

static bool is_chosen(const struct model *model, size_t metric)
{
	vector_for_each (measure, &model->measures)
		if (measure->metric == metric)
			return true;
	return false;
}

static void add_metric(const struct canvas *line, struct model *model, size_t metric,
		       function_id id)
{
	const struct function_value *value = &model_values(model, metric)[id];
	const struct canvas title = canvas_part(line, 0, 1, 1, TITLE_WIDTH);

	canvas_put(&title, 0, 0, theme_style(STYLE_PLAIN),
		   model->session->metrics.items[metric].title);
	put_value(line, 1 + TITLE_WIDTH, model, metric, value->exclusive);
	put_value(line, 1 + TITLE_WIDTH + FLAVOR_WIDTH, model, metric, value->inclusive);
}

/* Those that the function has, the chosen ones first. */
static void add_metrics(struct canvas *panel, struct model *model, function_id id)
{
	VECTOR(size_t) metrics = { 0 };
	struct canvas line = canvas_take_top(panel, 1);

	canvas_printf(&line, 0, 1 + TITLE_WIDTH, theme_style(STYLE_HEADING), "%*s%*s", FLAVOR_WIDTH,
		      "Exclusive", FLAVOR_WIDTH, "Inclusive");
	for (int round = 0; round < 2; round++)
		for (size_t i = 0; i < model->session->metrics.count; i++)
			if (is_chosen(model, i) == !round && metric_total(model, i) &&
			    model_values(model, i)[id].inclusive)
				vector_push(&metrics, i);
	for (size_t i = 0; i < metrics.count; i++) {
		line = canvas_take_top(panel, 1);
		if (i + 1 < metrics.count && !panel->height)
			canvas_printf(&line, 0, 1, theme_style(STYLE_FAINT), "and %zu more metrics",
				      metrics.count - i);
		else
			add_metric(&line, model, metrics.items[i], id);
	}
	vector_deinit(&metrics);
}

static void add_strip(const struct canvas *line, const struct function *function,
		      struct source_line source)
{
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };

	if (source.file)
		buffer_printf(&text, "%s:%" PRIu32 ", ", path_base(source.file), source.line);
	if (function->object_path)
		buffer_printf(&text, "%sin %s", function->is_inlined ? "inlined " : "",
			      path_base(function->object_path));
	canvas_rule(line, 0, text.size ? buffer_string(&text) : NULL);
}

void panel_add_function(struct canvas *panel, struct model *model, function_id id)
{
	if (!panel->height)
		return;

	const struct source_line source = symbols_definition(model->session->symbols, id);
	const struct function *function = symbols_function(model->session->symbols, id);
	if (panel->height == 1) {
		add_strip(panel, function, source);
		return;
	}
	AUTO_FREE char *place =
		source.file ? xasprintf("%s:%" PRIu32, source.file, source.line) : NULL;
	AUTO_FREE char *code =
		xasprintf("%" PRIu64 " bytes at 0x%" PRIx64, function->size, function->address);
	panel_add_text(panel, "", function->name);
	panel_add_text(panel, "Source", place ?: function->unit_name);
	panel_add_text(panel, "Object", function->object_path);
	panel_add_text(panel, "Code",
		       function->is_inlined ? "inlined"
		       : function->size	    ? code
					    : NULL);
	/* A comparison has sums of its own. */
	if (model->profile && !compare_is_active(model) && model_label(model, id))
		add_metrics(panel, model, id);
}
