#include "config.h"

#include "viewer/tui/tui.h"

#include <curses.h>

#include "collector/base/text.h"
#include "viewer/tui/screen.h"
#include "viewer/tui/terminal.h"
#include "viewer/views/measures.h"
#include "viewer/views/metric_spec.h"

#define CONTROL(letter) ((letter)&0x1f)

enum {
	ESCAPE = 0x1b,
	DELETE = 0x7f,
	SHIFT_STEP = 16,
};

struct tui {
	const text_list *paths;
	struct browser browser;
	struct quality quality;
	struct buffer search;
	char *status; /* shown until the next key */
};

static PRINTF_LIKE(2, 3) void say(struct tui *tui, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	AUTO_FREE char *text = xvasprintf(format, args);
	va_end(args);
	free(tui->status);
	tui->status = text_printable(text);
}

static int draw_and_wait(struct tui *tui)
{
	int key;

	do
		screen_draw(&tui->browser, &tui->quality, tui->status);
	while ((key = terminal_key()) == KEY_RESIZE);
	free(TAKE(tui->status));
	return key;
}

static bool is_enter(int key)
{
	return key == '\r' || key == '\n' || key == KEY_ENTER;
}

static bool is_backspace(int key)
{
	return key == KEY_BACKSPACE || key == DELETE || key == CONTROL('h');
}

static void erase_character(struct buffer *text)
{
	while (text->size && (text->data[--text->size] & 0xc0) == 0x80)
		continue;
}

static void find_again(struct tui *tui, int step)
{
	struct browser *browser = &tui->browser;
	const size_t from = browser->place.cursor + browser->table.rows.count + step;

	if (!tui->search.size)
		say(tui, "Press / to search first");
	else if (!browser_search(browser, buffer_string(&tui->search), from, step))
		say(tui, "No name here contains '%s'", buffer_string(&tui->search));
}

static void search(struct tui *tui)
{
	const struct place origin = tui->browser.place;

	tui->search.size = 0;
	for (;;) {
		const char *text = buffer_string(&tui->search);

		tui->browser.place = origin;
		const bool found = browser_search(&tui->browser, text, origin.cursor, 1);
		say(tui, "/%s_%s", text, found ? "" : "   (no match)");
		const int key = draw_and_wait(tui);
		if (is_enter(key)) {
			if (!found)
				find_again(tui, 1);
			return;
		}
		if (key == ERR || key == ESCAPE || (is_backspace(key) && !*text)) {
			tui->browser.place = origin;
			return;
		}
		if (is_backspace(key))
			erase_character(&tui->search);
		else if (key == CONTROL('u'))
			tui->search.size = 0;
		else if (key >= ' ' && key <= UINT8_MAX)
			buffer_append_byte(&tui->search, (uint8_t)key);
	}
}

static void sort(struct tui *tui, bool reverse)
{
	struct model *model = tui->browser.model;
	const bool in_panel = tui->browser.place.view == &callers_view;
	const size_t count = model->measures.count, before = model->sort;

	model->is_reversed = reverse && !model->is_reversed;
	if (!reverse)
		model->sort = (before + 1) % (count + 1);
	/* A panel has one column for all the flavors of a metric. */
	while (!reverse && in_panel && before < count && model->sort < count &&
	       model->measures.items[model->sort].metric == model->measures.items[before].metric)
		model->sort++;
	browser_reorder(&tui->browser);
	if (!in_panel)
		tui->browser.place.cursor = MIN(1, tui->browser.table.rows.count - 1);
	say(tui, "Sorted by %s%s", measures_sort_title(model, in_panel, &tui->browser.table),
	    model->is_reversed ? ", reversed" : "");
}

static void show(struct tui *tui, struct model *model)
{
	const text_list *warnings = symbols_warnings(model->session->symbols);
	AUTO_FREE char *waiting = quality_waiting_note(model);

	browser_init(&tui->browser, model, &functions_view);
	tui->quality = quality_of(model->session);
	if (warnings->count)
		say(tui, "Warning: %s", warnings->items[0]);
	else if (waiting)
		say(tui, "%s; press m to see where", waiting);
	else if (tui->browser.table.rows.count == 1)
		say(tui, "No events were recorded; press q to quit or r to read again");
}

/* What the new model lacks keeps its default. */
static void copy_columns(const struct model *from, struct model *to)
{
	AUTO_DEINIT(buffer_deinit) struct buffer columns = { 0 }, order = { 0 };

	if (!from->measures.count)
		return;
	metric_spec_of_columns(from, &columns);
	metric_spec_of_sort(from, &order);
	error_destroy(metric_spec_set_columns(to, buffer_string(&columns)));
	error_destroy(metric_spec_set_sort(to, buffer_string(&order)));
}

static void reload(struct tui *tui, bool folds_inlines)
{
	struct browser *browser = &tui->browser;
	AUTO(model_destroy) struct model *old = NULL, *fresh = NULL;
	AUTO(error_destroy) struct error *err = model_open(tui->paths, &fresh);

	if (!err)
		model_fold_inlines(fresh, folds_inlines);
	if (err || (err = model_load_profile(fresh))) {
		say(tui, "%s", err->message);
		return;
	}
	old = browser->model;
	const char *selected = old->labels[browser_selected(browser)->function];
	const struct view_ops *view = browser->place.view;
	const char *wanted = view == &callers_view ? old->labels[browser->place.centre] : selected;
	copy_columns(old, fresh);
	browser_deinit(browser);
	quality_deinit(&tui->quality);
	show(tui, TAKE(fresh));
	for (size_t i = 0; i < browser->table.rows.count; i++)
		if (text_equal(browser->table.rows.items[i].name, wanted))
			browser->place.cursor = i;
	browser_open(browser, view);
}

static void switch_inlines(struct tui *tui)
{
	const bool folds = !tui->browser.model->session->folds_inlines;

	reload(tui, folds);
	if (tui->browser.model->session->folds_inlines == folds)
		say(tui, "Inlined functions %s",
		    folds ? "count as part of their callers" : "have rows of their own");
}

static void show_help(void)
{
	do
		screen_draw_help();
	while (terminal_key() == KEY_RESIZE);
}

static void shift_right(struct browser *browser)
{
	const size_t end = MIN(browser->place.top + screen_list_height(), browser->list.count);

	for (size_t i = browser->place.top; i < end; i++) {
		const size_t length =
			strlen(browser->table.rows.items[browser->list.items[i].row].name);

		if (length > browser->shift &&
		    browser->layout.name_start + length - browser->shift >= (size_t)COLS) {
			browser->shift += SHIFT_STEP;
			return;
		}
	}
}

static void turn_page(struct browser *browser, long rows)
{
	const long top = (long)browser->place.top + rows;

	browser->place.top = (size_t)MAX(top, 0);
	browser_move(browser, rows);
}

static bool handle_movement(struct browser *browser, int key)
{
	const long page = (long)screen_list_height(), all = (long)browser->table.rows.count;

	if (key == KEY_DOWN || key == 'j' || key == CONTROL('n'))
		browser_move(browser, 1);
	else if (key == KEY_UP || key == 'k' || key == CONTROL('p'))
		browser_move(browser, -1);
	else if (key == KEY_NPAGE || key == ' ' || key == CONTROL('f'))
		turn_page(browser, page);
	else if (key == KEY_PPAGE || key == CONTROL('b'))
		turn_page(browser, -page);
	else if (key == CONTROL('d') || key == CONTROL('u'))
		turn_page(browser, key == CONTROL('d') ? page / 2 : -page / 2);
	else if (key == KEY_HOME || key == 'g')
		browser_move(browser, -all);
	else if (key == KEY_END || key == 'G')
		browser_move(browser, all);
	else if (key == KEY_RIGHT || key == 'l')
		shift_right(browser);
	else if (key == KEY_LEFT || key == 'h')
		browser->shift -= MIN(browser->shift, SHIFT_STEP);
	else
		return false;
	return true;
}

/* The index of the metric that the user picks, or -1. */
static int pick_metric(struct tui *tui)
{
	struct model *model = tui->browser.model;
	AUTO_FREE char *waiting = quality_waiting_note(model);
	const int suggested = waiting ? session_find_metric(model->session, WAITING_METRIC) : -1;
	AUTO_DEINIT(browser_deinit) struct browser menu;
	int key;

	browser_init(&menu, model, &metrics_view);
	menu.place.cursor = suggested >= 0 ? (size_t)suggested : model_sort_measure(model)->metric;
	do
		screen_draw(&menu, &tui->quality, "Enter shows this metric; Esc goes back");
	while ((key = terminal_key()) == KEY_RESIZE || handle_movement(&menu, key));
	return is_enter(key) ? (int)menu.place.cursor : -1;
}

static void switch_metric(struct tui *tui)
{
	struct browser *browser = &tui->browser;
	const int metric = browser->model->measures.count ? pick_metric(tui) : -1;

	if (metric < 0)
		return;
	model_show_metric(browser->model, (size_t)metric);
	browser_reorder(browser);
	if (browser->place.view == &functions_view)
		browser->place.cursor = MIN(1, browser->table.rows.count - 1);
}

static void handle_command(struct tui *tui, int key)
{
	struct browser *browser = &tui->browser;

	if (is_enter(key))
		browser_open(browser, &callers_view);
	else if (key == '\t' || key == KEY_BTAB)
		browser_open(browser, browser->place.view == &callers_view ? &functions_view
									   : &callers_view);
	else if (key == 'b' || key == ESCAPE || is_backspace(key))
		browser_back(browser);
	else if (key == '/')
		search(tui);
	else if (key == 'n' || key == 'N')
		find_again(tui, key == 'n' ? 1 : -1);
	else if (key == 's' || key == 'S')
		sort(tui, key == 'S');
	else if (key == 'm')
		switch_metric(tui);
	else if (key == 'r')
		reload(tui, browser->model->session->folds_inlines);
	else if (key == 'i')
		switch_inlines(tui);
	else if (key == '?' || key == KEY_F(1))
		show_help();
	else if (key == CONTROL('l'))
		clearok(curscr, true);
}

bool tui_run(struct model **model, const text_list *paths)
{
	struct tui tui = { .paths = paths };

	if (!terminal_open())
		return false;
	show(&tui, *model);
	for (int key; (key = draw_and_wait(&tui)) != ERR && key != 'q';)
		if (!handle_movement(&tui.browser, key))
			handle_command(&tui, key);
	terminal_close();
	*model = tui.browser.model;
	browser_deinit(&tui.browser);
	quality_deinit(&tui.quality);
	buffer_deinit(&tui.search);
	return true;
}
