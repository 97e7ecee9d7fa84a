/* The lists of source lines and of instructions. */
#include "config.h"

#include <inttypes.h>

#include "collector/base/file.h"
#include "viewer/tui/breakpoints.h"
#include "viewer/tui/list_page.h"
#include "viewer/tui/pages.h"

/* Shortening the whole name would cut the line out of it. */
static void draw_name(const struct list *list, size_t index, const struct canvas *canvas)
{
	const struct row *row = &list->table.rows.items[index];
	const struct app *app = list->page->app;
	const bool matches = app->pattern && regexec(app->pattern, row->name, 0, NULL, 0) == 0;
	const struct paint paint =
		list_paint(list, index, theme_style(matches ? STYLE_MATCH : STYLE_PLAIN));
	const char *end = row->frame && row->frame->file ? strstr(row->name, ", line ") : NULL;

	if (!end || list->shift) {
		canvas_name(canvas, 0, 0, paint, canvas_skip(row->name, list->shift));
		return;
	}

	AUTO_FREE char *name = xstrndup(row->name, (size_t)(end - row->name));
	AUTO_FREE char *place =
		xasprintf(" %s:%" PRIu32, path_base(row->frame->file), row->frame->line);
	const int room = MAX(canvas->width - canvas_measure(place), canvas->width / 2);
	const struct canvas left = canvas_part(canvas, 0, 0, 1, room);
	const int x = canvas_name(&left, 0, 0, paint, name);
	const int excess = x + canvas_measure(place) - canvas->width;
	/* A long file name loses its start, so that the line stays. */
	AUTO_FREE char *shown = excess > 0 ? xasprintf(" %s%s", glyph("\u2026", "<"),
						       canvas_skip(place, excess + 2))
					   : xstrdup(place);

	canvas_put(canvas, 0, x, list_paint(list, index, theme_style(STYLE_HEADING)), shown);
	if (breakpoints_has_line(app, row->frame->file, row->frame->line))
		breakpoints_draw_mark(canvas, 0, x);
}

static bool is_focused(const struct row *row, const struct focus *focus)
{
	return row->function == focus->function && row->frame && row->frame->line == focus->line;
}

static struct error *fill(struct page *page)
{
	static const struct list_style style = { .draw_name = draw_name };
	struct list *list = list_of(page);
	const struct focus *focus = &page->app->focus;
	const size_t was_at = list->lines.count ? list->cursor : SIZE_MAX;

	page->tab = &source_page;
	list->cursor = list->lines.count ? was_at : 1;
	struct error *err =
		list_page_show(page, page->ops->details, &(struct view_request){ 0 }, &style);
	const struct row *rows = list->table.rows.items;
	if (err)
		return err;
	/* Several instructions may have that line. */
	if (was_at < list->table.rows.count && is_focused(&rows[was_at], focus)) {
		list->cursor = was_at;
		return NULL;
	}
	for (size_t i = list->table.rows.count; focus->line && i--;)
		if (is_focused(&rows[i], focus))
			list->cursor = i;
	return NULL;
}

/* A caller's PC is inside its call, so it is no address for a breakpoint and stays out of this. */
static void tell_focus(const struct page *page, struct focus *focus)
{
	const struct row *row = list_selected(&((const struct list_page *)page)->list);

	list_page_tell_focus(page, focus);
	if (row && row->frame && row->frame->file) {
		focus->file = row->frame->file;
		focus->line = row->frame->line;
	}
}

static bool handle(struct page *page, const struct input *input)
{
	struct app *app = page->app;
	const bool has_pcs = page->ops == &pcs_page;

	if (list_handle(list_of(page), input))
		return true;
	if (input->key == 'x')
		return app_open(app, has_pcs ? &lines_page : &pcs_page);

	const struct row *row = list_selected(list_of(page));
	if (!row || !row->frame || !(is_activation(input) || (has_pcs && input->key == 'd')))
		return false;

	struct page *opened = app_open(app, has_pcs ? &disasm_page : &source_page);
	if (has_pcs)
		opened->focus.address =
			symbols_function(app_model(app)->session->symbols, row->function)->address +
			row->frame->offset;
	return true;
}

static const struct key_help keys[] = {
	{ "Enter", "open the listing there", "listing" },
	{ "x", "lines or PCs", "lines/PCs" },
	{ 0 },
};

#define SITE_OPS(view) \
	.has_no_tab = true, .keys = keys, .size = sizeof(struct list_page), .details = &(view), \
	.fill = fill, .deinit = list_page_deinit, .draw = list_page_draw, .handle = handle, \
	.tell_focus = tell_focus, .search = list_page_search, .table = list_page_table

const struct page_ops lines_page = {
	.name = "lines",
	.title = "Lines",
	.summary = "the costliest source lines of the whole program",
	.key = 'A',
	SITE_OPS(lines_view),
};

const struct page_ops pcs_page = {
	.name = "pcs",
	.title = "PCs",
	.summary = "the costliest instructions of the whole program",
	SITE_OPS(pcs_view),
};
