/* Data races, each of which unfolds to its stacks; alone, or above the source of both accesses. */
#include "config.h"

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "viewer/listing/target.h"
#include "viewer/tui/pages.h"
#include "viewer/tui/pages/trace_report.h"
#include "viewer/views/code_rows.h"
#include "viewer/views/races.h"

enum {
	SIDE_BY_SIDE = 150, /* columns */
	LEAST_LIST = 6,	    /* lines */
};

struct pane {
	struct code_rows code;
	size_t marked; /* among its rows */
	size_t row;    /* of the table, plus 1, whose place it shows */
	char *problem;
};

struct dual_page {
	struct report_page report;
	struct pane sides[2];
};

static const struct trace_report report = { .build = races_build,
					    .columns = { { "traces", "Traces" } } };

static bool is_access(const struct row *row, size_t side)
{
	return row->role == ROW_CAPTION &&
	       text_starts_with(row->name, side ? RACE_SECOND_ACCESS : RACE_FIRST_ACCESS);
}

/* The caption of an access in the trace that @cursor is in, or that follows it. */
static size_t find_access(const struct table *table, size_t cursor, size_t side)
{
	const struct row *rows = table->rows.items;
	const bool is_heading =
		rows[cursor].role == ROW_ENTRY || text_starts_with(rows[cursor].name, "Trace ");

	while (!is_heading && cursor && !is_access(&rows[cursor], 0))
		cursor--;
	while (cursor + 1 < table->rows.count && !is_access(&rows[cursor], side))
		cursor++;
	return cursor;
}

static struct error *fill_side(struct pane *side, const struct page *page, const struct row *row)
{
	struct symbols *symbols = app_model(page->app)->session->symbols;
	const struct source_line place = symbols_location(symbols, row->location)->source;
	struct listing_target target;

	if (row->function == TOTAL_FUNCTION || !place.file || !place.line)
		return error_new("no line of source is known");

	struct error *err = model_load_locations(app_model(page->app))
				    ?: target_of_function(symbols, row->function, &target);
	if (err)
		return err;
	target.file = place.file;
	if ((err = code_rows_build(app_model(page->app),
				   (struct listing_request){ LISTING_SOURCE, target,
							     .settings = page->app->host->listings,
							     .has_fields = true },
				   &side->code)))
		return err;
	for (side->marked = 0; side->marked < side->code.rows.count; side->marked++) {
		const struct entry *entry = &side->code.rows.items[side->marked].entry;

		if (entry->kind == ENTRY_SOURCE && entry->source.line == place.line)
			return NULL;
	}
	return error_new("cannot read line %u of %s", (unsigned)place.line, place.file);
}

static void draw_source(const struct pane *side, const struct canvas *canvas)
{
	const struct code_rows *code = &side->code;
	size_t at = side->marked;

	for (int above = (canvas->height - 1) / 2; at && above > 0;)
		above -= code->rows.items[--at].entry.kind == ENTRY_SOURCE;
	for (int y = 0; y < canvas->height && at < code->rows.count; at++) {
		const struct code_row *row = &code->rows.items[at];
		const bool is_marked = at == side->marked;

		if (row->entry.kind != ENTRY_SOURCE)
			continue;

		const int x = canvas_printf(
			canvas, y, 0, is_marked ? theme_ink(HUE_RED) : theme_style(STYLE_FAINT),
			"%s %5u  ", is_marked ? "##" : "  ", (unsigned)row->entry.source.line);
		canvas_put(canvas, y++, x, theme_style(is_marked ? STYLE_STRONG : STYLE_PLAIN),
			   code->table.rows.items[row->table_row].name);
	}
}

/* A selected frame takes the place of the access whose stack it is in. */
static void draw_side(struct dual_page *self, size_t index, size_t cursor, struct canvas canvas)
{
	const struct table *table = &self->report.list.table;
	const struct trace_place *place = &self->report.list.places.items[cursor];
	const size_t caption = find_access(table, cursor, index);
	const size_t row = table->rows.items[cursor].role == ROW_FRAME && place->parent == caption
				   ? cursor
				   : caption;
	const struct canvas rule = canvas_take_top(&canvas, 1);
	struct pane *side = &self->sides[index];

	if (side->row != row + 1) {
		code_rows_deinit(&side->code);
		side->code = (struct code_rows){ 0 };

		AUTO(error_destroy)
		struct error *err =
			fill_side(side, &self->report.trace.page, &table->rows.items[row]);
		string_replace(&side->problem, err ? err->message : NULL);
		side->row = row + 1;
	}

	const char *file = side->problem ? NULL : side->code.target.file;
	AUTO_FREE char *title =
		xasprintf("%s %s", table->rows.items[caption].name, file ? path_base(file) : "");
	canvas_rule(&rule, 0, title);
	if (side->problem)
		canvas_put(&canvas, 0, 1, theme_style(STYLE_FAINT), side->problem);
	else
		draw_source(side, &canvas);
}

static void draw(struct page *page, const struct canvas *canvas)
{
	struct dual_page *self = (struct dual_page *)page;
	const size_t cursor = trace_list_cursor(&self->report.list);
	struct canvas list = *canvas;

	if (cursor != SIZE_MAX) {
		struct canvas first = canvas_take_bottom(
			&list, MAX(0, list.height - MAX(LEAST_LIST, list.height / 3)));
		const struct canvas second = first.width >= SIDE_BY_SIDE
						     ? canvas_take_right(&first, first.width / 2)
						     : canvas_take_bottom(&first, first.height / 2);

		draw_side(self, 0, cursor, first);
		draw_side(self, 1, cursor, second);
	}
	report_page_draw(page, &list);
}

static void clear_sides(struct page *page)
{
	struct pane *sides = ((struct dual_page *)page)->sides;

	for (size_t i = 0; i < 2; i++) {
		code_rows_deinit(&sides[i].code);
		free(sides[i].problem);
		sides[i] = (struct pane){ 0 };
	}
}

static struct error *fill(struct page *page)
{
	clear_sides(page);
	return report_page_fill(page);
}

static void deinit(struct page *page)
{
	clear_sides(page);
	report_page_deinit(page);
}

const struct page_ops races_page = {
	.name = "races",
	.title = "Races",
	.summary = "data races, with their variables and both stacks",
	.keys = report_keys_folding,
	REPORT_PAGE(.build = races_build, .columns = { { "traces", "Traces" } }),
};

const struct page_ops dual_source_page = {
	.name = "dual-source",
	.title = "Dual source",
	.summary = "the source of both accesses of a data race",
	.has_no_tab = true,
	.keys = report_keys_folding,
	.size = sizeof(struct dual_page),
	.details = &report,
	.is_offered = trace_is_offered,
	.fill = fill,
	.deinit = deinit,
	.draw = draw,
	.handle = report_page_handle,
	.tell_focus = report_page_tell_focus,
	.search = report_page_search,
	.table = report_page_table,
};
