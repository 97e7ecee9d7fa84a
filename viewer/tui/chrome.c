#include "config.h"

#include "viewer/tui/chrome.h"

#include "viewer/analysis/filter/criteria.h"
#include "viewer/tui/breakpoints.h"
#include "viewer/tui/keys.h"
#include "viewer/tui/live.h"
#include "viewer/views/compared.h"

enum {
	/* The lines that the terminal needs for each part to be shown. */
	LINES_FOR_BARS = 3,
	LINES_FOR_QUALITY = 8,
	NUMBERED_TABS = 9,
	MORE_WIDTH = 2,
};

/* As last drawn. */
static size_t first_tab;
static int screen_width;

static int tab_width(const struct app *app, size_t index)
{
	return canvas_measure(app->tabs.items[index]->title) + (index < NUMBERED_TABS ? 4 : 2);
}

static void scroll_tabs(const struct app *app)
{
	size_t active = 0;
	int width = 2 * MORE_WIDTH;

	while (active < app->tabs.count && app->tabs.items[active] != app_tab(app))
		active++;
	if (active == app->tabs.count) {
		first_tab = 0;
		return;
	}
	size_t earliest = active + 1;
	while (earliest && (width += tab_width(app, earliest - 1)) <= screen_width)
		earliest--;
	first_tab = MIN(earliest ? MAX(first_tab, earliest) : 0, active);
}

static void draw_tabs(const struct app *app, const struct canvas *line)
{
	const struct paint band = theme_style(STYLE_TAB);
	size_t index;

	screen_width = line->width;
	scroll_tabs(app);
	canvas_fill(line, 0, 0, line->width, band, " ");
	int x = first_tab ? canvas_put(line, 0, 0, band, glyph("\u2039 ", "< ")) : 0;
	for (index = first_tab; index < app->tabs.count; index++) {
		const bool is_active = app->tabs.items[index] == app_tab(app);
		const struct paint paint = is_active ? theme_style(STYLE_ACTIVE_TAB) : band;

		if (!is_active && x + tab_width(app, index) > line->width - MORE_WIDTH)
			break;
		if (index < NUMBERED_TABS)
			x = canvas_printf(line, 0, x, paint, " %zu", index + 1);
		x = canvas_printf(line, 0, x, paint, " %s ", app->tabs.items[index]->title);
	}
	if (index < app->tabs.count)
		canvas_put(line, 0, line->width - MORE_WIDTH, band, glyph(" \u203a", " >"));
}

const struct page_ops *chrome_tab_at(const struct app *app, const struct input *input)
{
	int x = first_tab ? MORE_WIDTH : 0;

	if (input->y)
		return NULL;
	if (input->x < x && first_tab <= app->tabs.count)
		return app->tabs.items[first_tab - 1];
	for (size_t index = first_tab; index < app->tabs.count; index++)
		if (input->x < (x += tab_width(app, index)))
			return app->tabs.items[index];
	return NULL;
}

static void put_right(const struct canvas *line, int after, struct paint paint, const char *text)
{
	const int x = line->width - 1 - canvas_measure(text);

	if (x > after + 1)
		canvas_put(line, 0, x, paint, text);
}

static bool is_summed(const struct page *page)
{
	const struct model *model = app_model(page->app);

	if (page->problem || !compare_is_active(model))
		return false;
	const struct table *table = page->ops->table ? page->ops->table(page) : NULL;
	return page->ops->never_compares || (table && compared_is_summed(model, table));
}

static void draw_quality(const struct app *app, const struct canvas *line)
{
	const struct quality *quality = &app->quality;
	int x = live_draw_state(app, line) + 1;

	if (is_summed(app_page(app)))
		x = canvas_put(line, 0, x, theme_style(STYLE_ALERT), "summed, not compared; ");
	if (*quality->condition)
		x = canvas_printf(line, 0, x, theme_style(STYLE_ALERT), "%s; ", quality->condition);
	x = canvas_put(line, 0, x, theme_style(STYLE_FAINT), quality->accuracy);
	put_right(line, x, theme_style(STYLE_FAINT), quality->source);
}

static void draw_filter(const struct app *app, struct canvas line)
{
	static const struct key_help undo[] = { { "u", "", "undo" }, { 0 } };
	const bool is_named =
		app->filters.count && !criteria_has_selections(app_model(app)->session);
	const struct canvas hint = canvas_take_right(&line, app->filters.count ? 8 : 0);
	const int x = canvas_put(&line, 0, 0, theme_block(HUE_YELLOW, 1), " Only ");

	canvas_put(&line, 0, x + 1, theme_style(STYLE_STRONG),
		   is_named ? vector_last(&app->filters).title : app->quality.filter);
	chrome_draw_hints(&hint, 1, undo);
}

int chrome_draw_hints(const struct canvas *line, int x, const struct key_help *keys)
{
	for (; keys && keys->keys; keys++) {
		if (!keys->hint ||
		    x + canvas_measure(keys->keys) + 1 + canvas_measure(keys->hint) > line->width)
			continue;
		x = canvas_put(line, 0, x, theme_style(STYLE_KEY), keys->keys);
		x = canvas_put(line, 0, x + 1, theme_style(STYLE_PLAIN), keys->hint) + 2;
	}
	return x;
}

static void draw_last_line(const struct app *app, struct canvas line)
{
	static const struct key_help first[] = { { "?", "", "help" }, { "q", "", "quit" }, { 0 } };
	const struct page *page = app_page(app);

	if (app->status) {
		canvas_put(&line, 0, 1,
			   theme_style(app->status_is_error ? STYLE_ALERT : STYLE_STRONG),
			   app->status);
		return;
	}
	const struct canvas position = canvas_take_right(&line, canvas_measure(page->position) + 2);
	canvas_put(&position, 0, 1, theme_style(STYLE_FAINT), page->position);
	int x = chrome_draw_hints(&line, 1, first);
	x = chrome_draw_hints(&line, x, breakpoints_hints(app));
	x = chrome_draw_hints(&line, x, live_hints(app));
	x = chrome_draw_hints(&line, x, page->ops->keys);
	for (const struct binding *binding = bindings; binding->run; binding++)
		x = chrome_draw_hints(&line, x, (struct key_help[]){ binding->help, { 0 } });
}

struct screen_parts chrome_draw(struct app *app)
{
	app_refresh(app);

	struct page *page = app_page(app);
	struct canvas rest = canvas_of_screen();
	const int height = rest.height;
	const struct canvas tabs = canvas_take_top(&rest, height >= LINES_FOR_BARS);
	const struct canvas filter =
		canvas_take_top(&rest, *app->quality.filter && height > LINES_FOR_BARS);
	const struct canvas last = canvas_take_bottom(&rest, height > 1);
	const struct canvas quality = canvas_take_bottom(&rest, height >= LINES_FOR_QUALITY);
	const struct canvas marks =
		canvas_take_bottom(&rest, app->breakpoints.count && height > LINES_FOR_BARS);

	draw_tabs(app, &tabs);
	draw_filter(app, filter);
	*page->position = '\0';
	if (page->problem)
		canvas_printf(&rest, rest.height > 2, 1, theme_style(STYLE_STRONG), "%s: %s",
			      page->ops->title, page->problem);
	else
		page->ops->draw(page, &rest);
	breakpoints_draw(app, &marks);
	draw_quality(app, &quality);
	draw_last_line(app, last);
	return (struct screen_parts){ rest, last };
}
