#include "config.h"

#include "viewer/tui/code_pane.h"

#include <inttypes.h>

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "viewer/tui/app.h"
#include "viewer/tui/breakpoints.h"
#include "viewer/tui/notes.h"
#include "viewer/views/compared.h"

#define WARNING "\nWarning: "

enum {
	COMPACT_BELOW = 120, /* columns */
	LINES_FOR_TITLE = 5,
	WIDE_INDENT = 8,
};

static const struct code_pane *pane_of(const struct list *list)
{
	return (const struct code_pane *)list;
}

static const char *lane_glyph(struct jump_lanes lanes, unsigned bit, bool is_crossed)
{
	if (lanes.tops & bit)
		return is_crossed ? glyph("\u252c", "+") : glyph("\u256d", ",");
	if (lanes.bottoms & bit)
		return is_crossed ? glyph("\u2534", "+") : glyph("\u2570", "`");
	if (lanes.passing & bit)
		return glyph("\u2502", "|");
	return is_crossed ? glyph("\u2500", "-") : " ";
}

/* The selected row's own jump stands out. Returns the column after the arrows. */
static int draw_arrows(const struct code_pane *pane, size_t index, const struct canvas *canvas,
		       int x)
{
	const struct code_row *row = &pane->code.rows.items[index];
	const struct code_row *selected = code_pane_selected(pane);
	const size_t cursor = pane->list.cursor;
	const bool is_spanned = selected->jump != SIZE_MAX &&
				index >= MIN(cursor, selected->jump) &&
				index <= MAX(cursor, selected->jump);
	const struct paint strong = list_paint(&pane->list, index, theme_style(STYLE_KEY));
	const struct paint faint = list_paint(&pane->list, index, theme_style(STYLE_FAINT));
	const bool is_end = is_spanned && (index == cursor || index == selected->jump);
	bool is_crossed = false;

	for (unsigned bit = 1U << pane->code.lane_count >> 1; bit; bit >>= 1) {
		const bool is_own = is_spanned && (bit == selected->own_lane ||
						   (is_end && bit < selected->own_lane));

		canvas_fill(canvas, 0, x++, 1, is_own ? strong : faint,
			    lane_glyph(row->lanes, bit, is_crossed));
		is_crossed |= (row->lanes.tops | row->lanes.bottoms) & bit;
	}

	const char *head = row->is_jumped_to	   ? glyph("\u25b8", ">")
			   : row->jump == SIZE_MAX ? " "
			   : row->jump > index	   ? glyph("\u2193", "v")
						   : glyph("\u2191", "^");
	canvas_fill(canvas, 0, x, 1, is_end ? strong : faint, head);
	return x + 2;
}

static struct paint text_paint(const struct code_pane *pane, size_t index)
{
	const struct entry *entry = &pane->code.rows.items[index].entry;
	const regex_t *pattern = pane->list.page->app->pattern;

	if (pattern && regexec(pattern, pane->list.table.rows.items[index].name, 0, NULL, 0) == 0)
		return theme_style(STYLE_MATCH);
	if (entry->kind == ENTRY_REMARK)
		return theme_ink(HUE_GREEN);
	if (entry->kind == ENTRY_INDEX)
		return theme_style(STYLE_HEADING);
	if (entry->kind == ENTRY_SOURCE && pane->kind == LISTING_DISASSEMBLY)
		return theme_ink(HUE_BLUE);
	return entry->inclusive_share > 0 ? theme_heat(entry->inclusive_share)
					  : theme_style(STYLE_PLAIN);
}

/* What follows the text: the function that it calls or was inlined from. NULL for nothing. */
static char *note_of(const struct code_pane *pane, const struct code_row *row)
{
	const struct session *session = app_model(pane->list.page->app)->session;
	const struct source_function *inlined = row->entry.inlined;

	if (row->callee && !row->entry.target) {
		const struct function *callee = symbols_function(session->symbols, row->callee);
		AUTO_FREE char *name = naming_name(&(struct naming){ .form = NAME_SHORT }, callee);

		return xasprintf("%s %s%s", glyph("\u2192", "->"),
				 callee->is_inlined ? "inlined " : "", name);
	}
	if (!inlined || (row->entry.kind != ENTRY_SOURCE && !pane->links))
		return NULL;

	AUTO_FREE char *name = inlined->is_symbol ? demangle_name(inlined->name, NAME_SHORT)
						  : xstrdup(inlined->name);
	return xasprintf("inlined %s", name);
}

static int draw_place(const struct code_pane *pane, size_t index, const struct canvas *canvas)
{
	const struct entry *entry = &pane->code.rows.items[index].entry;
	const bool is_linked = pane->links && pane->links[index] == pane->linked;
	const struct paint paint =
		list_paint(&pane->list, index, theme_style(is_linked ? STYLE_KEY : STYLE_FAINT));

	if (entry->kind == ENTRY_INSTRUCTION)
		canvas_printf(canvas, 0, 0, paint, "%*" PRIx64 "%s", pane->address_width,
			      entry->address, is_linked ? glyph("\u258c", "*") : "");
	if (pane->kind == LISTING_DISASSEMBLY)
		return draw_arrows(pane, index, canvas, pane->address_width + 1);
	if (entry->kind == ENTRY_SOURCE)
		canvas_printf(canvas, 0, 0, paint, "%*" PRIu32, pane->line_width,
			      entry->source.line);
	return pane->line_width + 1;
}

static void draw_text(const struct list *list, size_t index, const struct canvas *canvas)
{
	const struct code_pane *pane = pane_of(list);
	const struct entry *entry = &pane->code.rows.items[index].entry;
	const char *text = canvas_skip(list->table.rows.items[index].name, list->shift);
	AUTO_FREE char *note = note_of(pane, &pane->code.rows.items[index]);
	const int start = draw_place(pane, index, canvas);
	const int x = canvas_put(canvas, 0, start, list_paint(list, index, text_paint(pane, index)),
				 text);

	/* The list does not know of the margin. */
	((struct list *)list)->has_more_text |= start + canvas_measure(text) > canvas->width;
	if (entry->kind != ENTRY_REMARK &&
	    breakpoints_has_line(list->page->app, entry->source.file, entry->source.line))
		breakpoints_draw_mark(canvas, 0, start - 1);
	if (note)
		canvas_put(canvas, 0, x + 2, list_paint(list, index, theme_style(STYLE_FAINT)),
			   note);
}

static const char *text_of(struct code_pane *pane, const struct entry *entry)
{
	struct table *table = &pane->list.table;
	const size_t indent = strspn(entry->text, " ");

	if (entry->kind != ENTRY_SOURCE)
		return table_text(table, "%s", entry->text);
	if (pane->kind == LISTING_SOURCE)
		return table_text(table, "%s",
				  entry->text + (pane->is_compact && pane->has_wide_indents
							 ? indent / 2
							 : 0));
	return table_text(table, "%s:%" PRIu32 "  %s", path_base(entry->source.file),
			  entry->source.line, entry->text + indent);
}

/* Where code needs the room, a measure keeps its percentage; in a comparison, its value. */
static bool is_spare(const struct table *table, size_t index)
{
	const struct column *column = &table->columns.items[index + !table->sides.count];

	return column < table->columns.items + table->columns.count && !column->heading &&
	       *column->unit == '%';
}

/* Its heading without "Excl." or "Incl.". The marks have none. */
static const char *metric_of(const struct table *table, size_t index)
{
	while (index && !table->columns.items[index].heading)
		index--;
	return index ? strchrnul(table->columns.items[index].heading, ' ') : NULL;
}

/* The one metric that a narrow pane shows; NULL for all. */
static const char *only_metric(const struct code_pane *pane)
{
	const struct table *whole = &pane->code.table;

	for (size_t i = 1; pane->is_compact && !whole->sides.count && i < whole->columns.count; i++)
		if (whole->columns.items[i].is_sort_key)
			return metric_of(whole, i);
	return NULL;
}

static bool is_of(const struct table *table, size_t index, const char *metric)
{
	return !index || !metric || text_equal(metric_of(table, index), metric);
}

static bool is_shown(const struct code_pane *pane, size_t index, const char *metric)
{
	return is_of(&pane->code.table, index, metric) &&
	       !(pane->is_compact && is_spare(&pane->code.table, index));
}

static void copy_columns(struct code_pane *pane, const char *metric)
{
	const struct model *model = app_model(pane->list.page->app);
	const struct table *whole = &pane->code.table;
	struct table *table = &pane->list.table;
	bool has_one_metric = true;
	const char *heading = NULL;

	vector_for_each (measure, &model->measures)
		has_one_metric &= measure->metric == model->measures.items[0].metric;
	for (size_t i = 0; i < whole->columns.count; i++) {
		struct column column = whole->columns.items[i];

		heading = column.heading ?: heading;
		if (!is_shown(pane, i, metric))
			continue;
		/* The line of details names the metric. */
		column.heading =
			heading && (has_one_metric || metric)
				? table_text(table, "%.*s", (int)strcspn(heading, " "), heading)
				: heading;
		heading = NULL;
		vector_push(&table->columns, column);
		if (whole->sides.count)
			vector_push(&table->sides, table_side(whole, i));
	}
}

static void make_list(struct code_pane *pane)
{
	static const struct list_style style = { .draw_name = draw_text,
						 .name_heading = "",
						 .has_no_bars = true };
	const struct table *whole = &pane->code.table;
	const char *metric = only_metric(pane);

	table_deinit(&pane->list.table);
	copy_columns(pane, metric);
	vector_for_each (row, &pane->code.rows) {
		struct cell *cells = table_add_row(
			&pane->list.table, (struct row){ .name = text_of(pane, &row->entry) });

		for (size_t i = 0; i < whole->columns.count; i++)
			if (is_shown(pane, i, metric))
				*cells++ = table_cells(whole, row->table_row)[i];
	}
	list_update(&pane->list, pane->list.page, &style);
}

static char *title_of(const struct code_pane *pane, const struct session *session)
{
	const struct listing_target *target = &pane->code.target;
	const char *object = path_base(symbols_object(target->module)->path);

	if (pane->kind == LISTING_SOURCE)
		return xasprintf("%s in %s", path_base(target->file), object);
	if (target->is_inlined)
		return xasprintf("The code that has it inlined, in %s", object);

	AUTO_FREE char *name =
		code_name_at(symbols_image(session->symbols, target->module),
			     &(struct naming){ .form = NAME_SHORT }, target->address);
	return xasprintf("%s in %s", name, object);
}

void code_pane_clear(struct code_pane *pane)
{
	code_rows_deinit(&pane->code);
	free(TAKE(pane->title));
	free(TAKE(pane->links));
}

void code_pane_deinit(struct code_pane *pane)
{
	code_pane_clear(pane);
	list_deinit(&pane->list);
}

struct error *code_pane_fill(struct code_pane *pane, const struct page *page,
			     const struct listing_request *request)
{
	struct model *model = app_model(page->app);
	uint64_t address = 0;
	uint32_t line = 0;

	code_pane_clear(pane);
	struct error *err = code_rows_build(model, *request, &pane->code);
	if (err)
		return err;
	pane->has_wide_indents = true;
	vector_for_each (row, &pane->code.rows) {
		const size_t indent = strspn(row->entry.text, " ");

		pane->has_wide_indents &= indent < 2 || indent >= WIDE_INDENT;
		line = MAX(line, row->entry.source.line);
		address = MAX(address, row->entry.address);
	}
	pane->line_width = snprintf(NULL, 0, "%" PRIu32, line);
	pane->address_width = snprintf(NULL, 0, "%" PRIx64, address);
	pane->kind = request->kind;
	AUTO_FREE char *title = title_of(pane, model->session);
	const bool sums = compare_is_active(model) && !request->comparison;
	pane->title = xasprintf("%s%s", title, sums ? "; the experiments are summed" : "");
	pane->list.page = page;
	make_list(pane);
	return NULL;
}

/* Paths are long and the verdict comes after them, so a warning may take several lines. */
static void draw_warnings(const struct code_pane *pane, struct canvas *canvas)
{
	int room = canvas->height / 4;

	for (const char *next = pane->code.table.title; (next = strstr(next, WARNING));) {
		const struct canvas lines = canvas_part(canvas, 0, 0, room, canvas->width);

		next++;
		AUTO_FREE char *text = xstrndup(next, strcspn(next, "\n"));
		const int needed = notes_wrap(&lines, theme_style(STYLE_ALERT), text);
		room -= canvas_take_top(canvas, MIN(room, needed)).height;
	}
}

void code_pane_draw(struct code_pane *pane, const struct canvas *canvas)
{
	struct canvas rest = *canvas;
	const struct canvas top = canvas_take_top(&rest, canvas->height >= LINES_FOR_TITLE);

	if (pane->is_compact != (canvas->width < COMPACT_BELOW)) {
		pane->is_compact = !pane->is_compact;
		make_list(pane);
	}
	canvas_rule(&top, 0, pane->title);
	draw_warnings(pane, &rest);
	list_draw(&pane->list, &rest);
}

void code_pane_describe(const struct code_pane *pane, const struct canvas *line)
{
	const struct model *model = app_model(pane->list.page->app);
	const struct code_row *row = code_pane_selected(pane);
	const struct table *table = &pane->code.table;
	const struct cell *cells = table_cells(table, row->table_row);
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };
	int x = 0;

	if (row->entry.source.file && row->entry.source.line)
		x = canvas_printf(line, 0, 1, theme_style(STYLE_STRONG), "%s:%" PRIu32 " ",
				  path_base(row->entry.source.file), row->entry.source.line);
	for (size_t i = 1; !table->sides.count && i < table->columns.count; i++) {
		const struct column *column = &table->columns.items[i];

		if (cells[i].type == CELL_BLANK || !column->heading ||
		    !is_of(table, i, only_metric(pane)))
			continue;
		buffer_printf(&text, "%s ", column->heading);
		cell_format(&cells[i], &text);
		while (buffer_string(&text)[text.size - 1] == ' ')
			text.size--;
		buffer_printf(&text, " %s  ", *column->unit == '#' ? "" : column->unit);
	}
	if (!text.size && model_sort_measure(model))
		buffer_append_string(
			&text,
			model->session->metrics.items[model_sort_measure(model)->metric].title);
	canvas_put(line, 0, x + 1, theme_style(STYLE_FAINT), buffer_string(&text));
}
