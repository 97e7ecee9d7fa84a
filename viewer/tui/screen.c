#include "config.h"

#include "viewer/tui/screen.h"

#include <curses.h>

#include "viewer/tui/terminal.h"

enum {
	MARGIN = 1,
	HOT_PERCENT = 10,
	HELP_KEY_WIDTH = 24,
	/* The lines that the terminal needs for each part to be shown. */
	LINES_FOR_BARS = 3,
	LINES_FOR_QUALITY = 5,
	LINES_FOR_HEADINGS = 10,
};

struct key_help {
	const char *key, *action;
};

static int list_start(void)
{
	return (LINES >= LINES_FOR_BARS) + (LINES >= LINES_FOR_HEADINGS ? HEADING_LINES : 0);
}

size_t screen_list_height(void)
{
	const int height =
		LINES - list_start() - (LINES >= LINES_FOR_BARS) - (LINES >= LINES_FOR_QUALITY);

	return (size_t)MAX(height, 1);
}

static void draw_tabs(const struct browser *browser, const char *source)
{
	static const struct {
		const struct view_ops *view;
		const char *label;
	} tabs[] = { { &functions_view, " Functions " }, { &callers_view, " Callers-callees " } };
	int x = MARGIN;

	terminal_fill(0, 0, STYLE_BAR, false);
	for (size_t i = 0; i < ARRAY_SIZE(tabs); i++)
		x = terminal_put(0, x,
				 tabs[i].view == browser->place.view ? STYLE_ACTIVE_TAB : STYLE_BAR,
				 tabs[i].label, 0);
	const int right_aligned = COLS - MARGIN - (int)strlen(source);
	terminal_put(0, MAX(x + 1, right_aligned), STYLE_BAR, source, 0);
}

/* The sorted column is bold, and marked for terminals without attributes. */
static void draw_headings(const struct browser *browser)
{
	const struct layout *layout = &browser->layout;
	const struct column *columns = browser->table.columns.items;
	const size_t count = browser->table.columns.count;
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };
	size_t first = 0, end;

	while (first < count && !columns[first].is_sort_key)
		first++;
	for (end = first; end < count && columns[end].is_sort_key;)
		end++;
	const size_t from = first < count ? layout->places[first].start : layout->name_start;
	const size_t to = first == count ? SIZE_MAX
			  : end < count	 ? layout->places[end].start
					 : layout->name_start;
	for (int i = 0; i < HEADING_LINES; i++) {
		layout_heading(layout, i, &text);
		if (i == 1 && browser->place.view != &metrics_view) {
			const bool ascends = browser->model->is_reversed != (first == count);
			const size_t mark = first < count ? to - 3 : from;

			line_pad(&text, mark + 2);
			text.data[mark + (text.data[mark] != ' ')] = ascends ? '^' : 'v';
		}
		terminal_put(1 + i, MARGIN, STYLE_HEADING, buffer_string(&text), 0);
		text.size = MIN(text.size, to);
		terminal_put(1 + i, MARGIN + (int)from, STYLE_SORT_HEADING, buffer_string(&text),
			     from);
	}
}

static bool is_hot(const struct table *table, size_t row)
{
	const struct cell *cells = table_cells(table, row);

	for (size_t i = 0; i < table->columns.count; i++)
		if (table->columns.items[i].is_sort_key && cells[i].type == CELL_PERCENT)
			return cells[i].real >= HOT_PERCENT;
	return false;
}

static void draw_row(const struct browser *browser, size_t index, int y)
{
	const struct row *row = &browser->table.rows.items[index];
	AUTO_DEINIT(buffer_deinit) struct buffer cells = { 0 };
	enum style name = STYLE_PLAIN, numbers = STYLE_PLAIN;

	if (index == browser->place.cursor)
		name = numbers = STYLE_SELECTED;
	else if (row->role == ROW_CENTRE ||
		 (row->function == TOTAL_FUNCTION && browser->place.view != &metrics_view))
		name = numbers = STYLE_STRONG;
	else if (is_hot(&browser->table, index))
		numbers = STYLE_HOT;
	layout_cells(&browser->layout, index, &cells);
	if (name == STYLE_SELECTED) {
		terminal_fill(y, 0, name, false);
		terminal_put(y, 0, name, ">", 0);
	}
	const int x = terminal_put(y, MARGIN, numbers, buffer_string(&cells), 0);
	terminal_put(y, x, name, row->name, browser->shift);
}

static void draw_list(struct browser *browser)
{
	const size_t height = screen_list_height();

	browser_scroll(browser, height);
	for (size_t i = 0; i < height && browser->place.top + i < browser->list.count; i++) {
		const struct line *line = &browser->list.items[browser->place.top + i];
		const int y = list_start() + (int)i;

		if (!line->caption) {
			draw_row(browser, line->row, y);
			continue;
		}
		AUTO_FREE char *caption = xasprintf(" %s ", line->caption);
		terminal_fill(y, 0, STYLE_HEADING, true);
		terminal_put(y, (int)browser->layout.name_start, STYLE_HEADING, caption, 0);
	}
}

static void draw_quality(const struct quality *quality)
{
	AUTO_FREE char *alert = xasprintf("%s%s", quality->alert, *quality->alert ? "; " : "");
	const int x = terminal_put(LINES - 2, MARGIN, STYLE_ALERT, alert, 0);

	terminal_put(LINES - 2, x, STYLE_HEADING, quality->accuracy, 0);
}

static void draw_hints(const struct browser *browser)
{
	const bool in_panel = browser->place.view == &callers_view;
	const struct key_help hints[] = {
		{ "?", "help" },
		{ "q", "quit" },
		{ "Enter", in_panel ? "re-centre" : "callers" },
		{ "Tab", "view" },
		{ in_panel ? "b" : "/", in_panel ? "back" : "search" },
		{ "s", "sort" },
		{ "m", "metric" },
	};
	AUTO_FREE char *position =
		xasprintf("%zu/%zu", browser->place.cursor + 1, browser->table.rows.count);
	const int position_x = COLS - MARGIN - (int)strlen(position);
	int x = MARGIN;

	for (size_t i = 0; i < ARRAY_SIZE(hints); i++) {
		if (x + (int)(strlen(hints[i].key) + strlen(hints[i].action)) >= COLS)
			break;
		x = terminal_put(LINES - 1, x, STYLE_KEY, hints[i].key, 0);
		x = terminal_put(LINES - 1, x + 1, STYLE_PLAIN, hints[i].action, 0) + 2;
	}
	if (x <= position_x)
		terminal_put(LINES - 1, position_x, STYLE_PLAIN, position, 0);
}

void screen_draw(struct browser *browser, const struct quality *quality, const char *status)
{
	erase();
	if (LINES >= LINES_FOR_BARS)
		draw_tabs(browser, quality->source);
	if (LINES >= LINES_FOR_HEADINGS)
		draw_headings(browser);
	draw_list(browser);
	if (LINES >= LINES_FOR_QUALITY)
		draw_quality(quality);
	if (status)
		terminal_put(LINES - 1, MARGIN, STYLE_STRONG, status, 0);
	else if (LINES >= LINES_FOR_BARS)
		draw_hints(browser);
	refresh();
}

void screen_draw_help(void)
{
	static const struct key_help keys[] = {
		{ "Up, Down, k, j", "move" },
		{ "PgUp, PgDn, Space", "move by a page; also Ctrl-B and Ctrl-F" },
		{ "Home, End, g, G", "go to the first or last row" },
		{ "Left, Right, h, l", "scroll long names" },
		{ "Enter", "show the selected function's callers and callees" },
		{ "b, Backspace, Esc", "go back" },
		{ "Tab", "switch views, keeping the selected function" },
		{ "/", "search names as you type, ignoring case" },
		{ "n, N", "find the next or previous match" },
		{ "s, S", "sort by the next column; reverse the order" },
		{ "m", "choose the metric: CPU time, waits and others" },
		{ "i", "fold inlined functions into their callers, or show them" },
		{ "r", "read the experiment again, if it is still growing" },
		{ "q", "quit" },
		{ "", "" },
		{ "Excl.", "spent in the function itself" },
		{ "Incl.", "spent in it and in whatever it calls" },
		{ "Attr.", "the part of the starred function's inclusive value" },
		{ "", "that is due to this caller or callee" },
	};

	erase();
	terminal_fill(0, 0, STYLE_BAR, false);
	terminal_put(0, 2, STYLE_BAR, "Help: press any key to return", 0);
	for (int i = 0; i < (int)ARRAY_SIZE(keys); i++) {
		terminal_put(2 + i, 2, STYLE_KEY, keys[i].key, 0);
		terminal_put(2 + i, HELP_KEY_WIDTH, STYLE_PLAIN, keys[i].action, 0);
	}
	refresh();
}
