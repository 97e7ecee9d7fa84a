#include "config.h"

#include "viewer/tui/pages/trace_report.h"

#include "collector/base/text.h"
#include "viewer/analysis/filter/criteria.h"
#include "viewer/reader/progress.h"
#include "viewer/tui/menu.h"
#include "viewer/tui/notes.h"
#include "viewer/tui/pages.h"

#define TITLE_PREFIX "Summary Results: "
#define FOLDING_KEY_HELP \
	{ "Enter", "unfold an entry; on a frame, show its source", "unfold" }, \
		{ "Space, Left, Right", "fold or unfold", NULL }, \
	{ \
		"*", "unfold everything, or fold it", NULL \
	}
#define COMMON_KEY_HELP \
	TRACE_KEY_HELP, { "+", "list ten times as many entries, if some are left out", NULL }, \
		{ "!", "read the notes in full", NULL }, \
	{ \
		0 \
	}

enum {
	FIRST_LIMIT = 1000,
	LINES_FOR_TITLE = 6,
};

const struct key_help report_keys[] = { COMMON_KEY_HELP };
const struct key_help report_keys_leading[] = {
	{ "Enter", "the code behind this row", "who" },
	COMMON_KEY_HELP,
};
const struct key_help report_keys_folding[] = { FOLDING_KEY_HELP, COMMON_KEY_HELP };
const struct key_help report_keys_sorting[] = {
	{ "s", "sort by bytes or by blocks", "sort" },
	FOLDING_KEY_HELP,
	COMMON_KEY_HELP,
};

static struct report_page *state_of(struct page *page)
{
	return (struct report_page *)page;
}

static const struct trace_report *report_of(const struct report_page *state)
{
	const struct trace_report *report = state->trace.page.ops->details;

	return state->is_resorted ? report->resorted : report;
}

const char *report_text_filter(struct table *table, const char *field, const char *text)
{
	AUTO_DEINIT(buffer_deinit) struct buffer quoted = { 0 };

	for (; *text; text++)
		buffer_printf(&quoted, "%s%c", *text == '"' ? "\\" : "", *text);
	return table_text(table, "%s == TEXTID(\"%s\")", field, buffer_string(&quoted));
}

static struct error *build(struct report_page *state)
{
	const struct trace_report *report = report_of(state);
	const struct view_request request = { .limit = state->limit };
	struct model *model = app_model(state->trace.page.app);
	struct table *table = &state->list.table;

	state->filters.count = 0;
	table_deinit(table);
	struct error *err = report->build ? report->build(model, &request, table, &state->filters)
					  : view_build(report->view, model, &request, table);
	for (size_t row = 0; !err && report->filter_of && row < table->rows.count; row++)
		vector_push(&state->filters, report->filter_of(table, row));
	return err ?: progress_is_cancelled() ? error_new("cancelled; press r to try again") : NULL;
}

/* The reports that get a scope keep nothing in the model, so the other pages never see it. */
static struct error *build_in_scope(struct report_page *state)
{
	struct session *session = app_model(state->trace.page.app)->session;
	AUTO_FREE char *usual = xstrdup(session->criteria->filter ?: "1");
	AUTO_FREE char *narrow = xasprintf("(%s) && (%s)", usual, state->scope);
	struct error *err = criteria_set_filter(session, narrow) ?: build(state);
	struct error *later = criteria_set_filter(session, usual);

	if (!err)
		return later;
	error_destroy(later);
	return err;
}

static bool is_first_choice(const struct report_page *state, size_t row)
{
	const struct table *table = &state->list.table;
	const size_t last = table->columns.count - 1;

	if (state->subject && !state->scope)
		return text_equal(table->rows.items[row].name, state->subject);
	if (text_equal(table->columns.items[last].key, "metric"))
		return text_starts_with(table_cells(table, row)[last].text,
					trace_metric_prefix(&state->trace));
	return !text_starts_with(table->rows.items[row].name, "<Total");
}

static void choose_first_row(struct report_page *state)
{
	size_t row = 0;

	while (row < state->list.table.rows.count && !is_first_choice(state, row))
		row++;
	trace_list_select(&state->list, row, true);
}

struct error *report_page_fill(struct page *page)
{
	struct report_page *state = state_of(page);
	struct table *table = &state->list.table;

	trace_join_family(&state->trace);
	state->limit = state->limit ?: FIRST_LIMIT;
	struct error *err = state->scope ? build_in_scope(state) : build(state);
	if (err)
		return err;
	if (state->scope)
		table->title = table_text(table, "%s, of %s", table->title, state->subject);

	const bool was_empty = !state->list.places.count;
	trace_list_update(&state->list, page, report_of(state)->columns);
	if (was_empty)
		choose_first_row(state);
	return NULL;
}

void report_page_deinit(struct page *page)
{
	struct report_page *state = state_of(page);

	trace_list_deinit(&state->list);
	vector_deinit(&state->filters);
	free(state->scope);
	free(state->subject);
}

static void drop_words(char *text, const char *words)
{
	while ((text = strstr(text, words)))
		memmove(text, text + strlen(words), strlen(text + strlen(words)) + 1);
}

static void draw_title(const struct table *table, struct canvas *canvas)
{
	AUTO_FREE char *title = xstrdup(table->title ?: "");

	if (text_starts_with(title, TITLE_PREFIX)) {
		drop_words(title, TITLE_PREFIX);
		drop_words(title, "Total ");
	}

	const int needed = notes_wrap(&(struct canvas){ .width = canvas->width },
				      theme_style(STYLE_STRONG), title);
	const struct canvas top =
		canvas_take_top(canvas, MIN(needed, canvas->height / LINES_FOR_TITLE));
	notes_wrap(&top, theme_style(STYLE_STRONG), title);
}

void report_page_draw(struct page *page, const struct canvas *canvas)
{
	struct report_page *state = state_of(page);
	const struct table *table = &state->list.table;
	struct canvas rest = trace_draw_family(&state->trace, canvas);

	draw_title(table, &rest);
	notes_draw(table, &rest);
	if (table->omitted) {
		const struct canvas line = canvas_take_bottom(&rest, rest.height > 1);

		canvas_printf(&line, 0, 1, theme_ink(HUE_YELLOW),
			      "%zu more entries are left out; + lists more.", table->omitted);
	}
	trace_list_draw_details(&state->list, &rest);
	trace_list_draw(&state->list, &rest);
	list_tell_position(&state->list.list, page);
}

static const char *filter_at(const struct report_page *state, size_t row)
{
	return row < state->filters.count ? state->filters.items[row] : NULL;
}

static void activate(struct report_page *state, size_t cursor)
{
	const struct trace_report *report = report_of(state);
	const struct row *row = &state->list.table.rows.items[cursor];

	if (report->leads_to && filter_at(state, cursor)) {
		struct report_page *next =
			(struct report_page *)trace_open(&state->trace, report->leads_to);

		next->subject = xstrdup(row->name);
		next->scope = report->narrows ? xstrdup(filter_at(state, cursor)) : NULL;
		next->limit = state->limit;
	} else if (state->list.places.items[cursor].has_children) {
		trace_list_handle(&state->list, &(struct input){ .key = ' ' });
	} else if (row->function != TOTAL_FUNCTION) {
		trace_open_code(state->trace.page.app);
	} else if (report->leads_to) {
		trace_open(&state->trace, report->leads_to);
	}
}

static void show_notes(struct app *app, const struct table *table)
{
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };

	vector_for_each (note, &table->notes)
		buffer_printf(&text, "%s\n", *note);
	if (text.size)
		menu_show_text(app, "Notes", buffer_string(&text));
	else
		app_say(app, "This view has no notes");
}

static void switch_order(struct report_page *state)
{
	if (!state->is_resorted && !report_of(state)->resorted) {
		app_say(state->trace.page.app, "This view has an order of its own");
		return;
	}
	state->is_resorted = !state->is_resorted;
	trace_fill_again(&state->trace.page);
	state->list.places.count = state->list.visible.count = 0; /* to start at the top */
}

bool report_page_handle(struct page *page, const struct input *input)
{
	struct report_page *state = state_of(page);

	if (trace_handle_family(&state->trace, input) || trace_list_handle(&state->list, input))
		return true;
	if (is_activation(input) && trace_list_cursor(&state->list) != SIZE_MAX) {
		activate(state, trace_list_cursor(&state->list));
	} else if (input->key == '+' && state->list.table.omitted) {
		state->limit *= 10;
		trace_fill_again(page);
	} else if (input->key == '!') {
		show_notes(page->app, &state->list.table);
	} else if (input->key == 's' || input->key == 'S') {
		switch_order(state);
	} else {
		return false;
	}
	return true;
}

void report_page_tell_focus(const struct page *page, struct focus *focus)
{
	const struct report_page *state = (const struct report_page *)page;
	const size_t cursor = trace_list_cursor(&state->list);
	const struct row *row = cursor != SIZE_MAX ? &state->list.table.rows.items[cursor] : NULL;

	trace_tell_focus(page, row, focus);
	focus->filter = filter_at(state, cursor);
	focus->filter_title = row ? row->name : NULL;
}

bool report_page_search(struct page *page, const regex_t *pattern, int step)
{
	return trace_list_search(&state_of(page)->list, pattern, step);
}

const struct table *report_page_table(const struct page *page)
{
	return &((const struct report_page *)page)->list.table;
}
