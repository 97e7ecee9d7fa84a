#include "config.h"

#include "viewer/tui/browser.h"

static void list_lines(struct browser *browser)
{
	static const char *const captions[] = {
		[ROW_CALLER] = "Callers",
		[ROW_CENTRE] = "Function (its own share)",
		[ROW_CALLEE] = "Callees",
	};
	const struct row *rows = browser->table.rows.items;

	browser->list.count = 0;
	for (size_t i = 0; i < browser->table.rows.count; i++) {
		if (captions[rows[i].role] && (!i || rows[i].role != rows[i - 1].role))
			vector_push(&browser->list, (struct line){ i, captions[rows[i].role] });
		vector_push(&browser->list, (struct line){ i, NULL });
	}
}

static void rebuild(struct browser *browser)
{
	const struct view_request request = { .centre = &browser->place.centre };

	table_deinit(&browser->table);
	browser->place.view->fill(browser->model, &request, &browser->table);
	layout_deinit(&browser->layout);
	browser->layout = layout_of(&browser->table);
	list_lines(browser);
}

static void select_row(struct browser *browser, function_id function, enum row_role role)
{
	browser->place.cursor = 0;
	for (size_t i = 0; i < browser->table.rows.count; i++)
		if (browser->table.rows.items[i].function == function &&
		    browser->table.rows.items[i].role == role)
			browser->place.cursor = i;
}

void browser_init(struct browser *browser, struct model *model, const struct view_ops *view)
{
	*browser = (struct browser){ .model = model, .place.view = view };
	rebuild(browser);
	browser_move(browser, 1); /* from <Total> to the hottest function */
}

void browser_deinit(struct browser *browser)
{
	table_deinit(&browser->table);
	layout_deinit(&browser->layout);
	vector_deinit(&browser->history);
	vector_deinit(&browser->list);
}

const struct row *browser_selected(const struct browser *browser)
{
	return &browser->table.rows.items[browser->place.cursor];
}

void browser_move(struct browser *browser, long rows)
{
	const long wanted = (long)browser->place.cursor + rows;

	browser->place.cursor = MIN((size_t)MAX(wanted, 0), browser->table.rows.count - 1);
}

void browser_open(struct browser *browser, const struct view_ops *view)
{
	const function_id function = browser_selected(browser)->function;
	const bool is_panel = view == &callers_view;

	if (view == browser->place.view && (!is_panel || function == browser->place.centre))
		return;
	browser->place.selected = *browser_selected(browser);
	vector_push(&browser->history, browser->place);
	browser->place = (struct place){ .view = view, .centre = function };
	browser->shift = 0;
	rebuild(browser);
	select_row(browser, function, is_panel ? ROW_CENTRE : ROW_PLAIN);
}

void browser_back(struct browser *browser)
{
	if (!browser->history.count)
		return;
	browser->place = browser->history.items[--browser->history.count];
	browser->shift = 0;
	rebuild(browser);
	select_row(browser, browser->place.selected.function, browser->place.selected.role);
}

void browser_reorder(struct browser *browser)
{
	const struct row selected = *browser_selected(browser);

	rebuild(browser);
	select_row(browser, selected.function, selected.role);
}

bool browser_search(struct browser *browser, const char *text, size_t from, int step)
{
	const size_t count = browser->table.rows.count;

	for (size_t tried = 0, row = from % count; tried < count; tried++) {
		if (strcasestr(browser->table.rows.items[row].name, text)) {
			browser->place.cursor = row;
			return true;
		}
		row = (row + count + step) % count;
	}
	return false;
}

void browser_scroll(struct browser *browser, size_t height)
{
	const struct line *list = browser->list.items;
	struct place *place = &browser->place;
	size_t line = place->cursor;

	while (list[line].row != place->cursor || list[line].caption)
		line++;
	const size_t first = line && list[line - 1].caption ? line - 1 : line;
	place->top = MIN(place->top, first);
	if (line >= place->top + height)
		place->top = line + 1 - MAX(height, 1);
	place->top = MIN(place->top, browser->list.count - MIN(height, browser->list.count));
}
