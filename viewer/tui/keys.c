#include "config.h"

#include "viewer/tui/keys.h"

#include "collector/base/text.h"
#include "viewer/tui/breakpoints.h"
#include "viewer/tui/choosers.h"
#include "viewer/tui/chrome.h"
#include "viewer/tui/live.h"
#include "viewer/tui/menu.h"
#include "viewer/tui/prompt.h"
#include "viewer/tui/save.h"
#include "viewer/tui/search.h"
#include "viewer/tui/terminal.h"

#define GO_TO_VIEW "view "

static void go_to(struct app *app, const struct page_ops *ops)
{
	if (ops != app_page(app)->ops)
		app_open(app, ops);
}

static void go_to_named(struct app *app, const char *name)
{
	if (page_named(name))
		go_to(app, page_named(name));
	else
		app_fail(app, error_new("there is no view '%s'; v lists them", name));
}

static size_t current_tab(const struct app *app)
{
	size_t index = app->tabs.count - 1;

	while (index && app->tabs.items[index] != app_tab(app))
		index--;
	return index;
}

static void choose_view(struct app *app, int key UNUSED)
{
	AUTO_DEINIT(menu_deinit) struct menu menu = { .title = "Views" };

	vector_for_each (ops, &app->offered) {
		AUTO_FREE char *label = xasprintf("%c %s", (*ops)->key ?: ' ', (*ops)->title);

		if (*ops == app_page(app)->ops)
			menu.cursor = menu.items.count;
		menu_add(&menu, label, (*ops)->summary);
	}
	const int pressed = menu_run(app, &menu);
	for (size_t i = 0; pressed && i < app->offered.count; i++)
		if (pressed == INPUT_ENTER ? i == menu.cursor
					   : pressed == app->offered.items[i]->key)
			go_to(app, app->offered.items[i]);
}

static void next_tab(struct app *app, int key)
{
	const size_t count = app->tabs.count;

	go_to(app,
	      app->tabs.items[(current_tab(app) + (key == INPUT_TAB ? 1 : count - 1)) % count]);
}

static void travel(struct app *app, int key)
{
	app_travel(app, key == ']' ? 1 : -1);
}

static void search(struct app *app, int key)
{
	if (key == '/')
		search_ask(app);
	else
		search_again(app, key == 'n' ? 1 : -1);
}

static void complete_command(struct app *app, const char *text, text_list *lines)
{
	app->host->complete(text, lines);
}

static void run_command(struct app *app, int key UNUSED)
{
	static struct prompt_history history;
	const struct question question = { ":", .history = &history, .complete = complete_command };
	AUTO_DEINIT(buffer_deinit) struct buffer output = { 0 };
	AUTO_FREE char *line = prompt_ask(app, &question);

	if (!line)
		return;
	if (text_starts_with(line, GO_TO_VIEW)) {
		go_to_named(app, line + strlen(GO_TO_VIEW));
		return;
	}
	app_before_change(app);
	struct error *err = app->host->run_line(app->host, line, &output);
	app_changed(app);

	const char *text = buffer_string(&output);
	if (strchr(text, '\n') != strrchr(text, '\n'))
		menu_show_text(app, line, text);
	else if (*text)
		app_say(app, "%s", text);
	app_fail(app, err);
	app->is_done = app->host->has_quit;
}

static void switch_inlines(struct app *app, int key UNUSED)
{
	if (app_set(app, "inlines", app_model(app)->session->folds_inlines ? "on" : "off"))
		app_say(app, "Inlined functions %s",
			app_model(app)->session->folds_inlines ? "count as part of their callers"
							       : "have rows of their own");
}

static void next_view_mode(struct app *app, int key UNUSED)
{
	const char *mode =
		view_mode_names[(app_model(app)->session->view_mode + 1) % VIEW_MODE_COUNT];

	if (app_set(app, "viewmode", mode))
		app_say(app, "View mode: %s", mode);
}

static void reload(struct app *app, int key UNUSED)
{
	AUTO_DEINIT(buffer_deinit) struct buffer output = { 0 };

	app_before_change(app);
	app_fail(app, app->host->reload(app->host, &output));
	app_changed(app);
}

static void filter(struct app *app, int key)
{
	if (key == 'f')
		filters_narrow_to_selection(app);
	else if (key == 'F')
		filters_choose(app);
	else
		filters_undo(app);
}

static void choose(struct app *app, int key)
{
	if (key == 'm')
		choose_metrics(app);
	else if (key == 's')
		choose_order(app);
	else if (key == 'S')
		reverse_order(app);
	else
		choose_objects(app);
}

static void save(struct app *app, int key UNUSED)
{
	save_page(app);
}

static void redraw(struct app *app UNUSED, int key UNUSED)
{
	terminal_forget_screen();
}

static void show_help(struct app *app, int key UNUSED)
{
	AUTO_DEINIT(menu_deinit) struct menu menu = { .title = "Help", .is_text = true };
	const struct page_ops *ops = app_page(app)->ops;

	menu_add(&menu, ops->title, ops->summary);
	for (const struct key_help *help = ops->keys; help && help->keys; help++)
		menu_add(&menu, help->keys, help->action);
	menu_add(&menu, "", NULL);
	menu_add(&menu, "Arrows, h j k l", "move; also PgUp, PgDn, Home, End, g, G and the mouse");
	for (const struct binding *binding = bindings; binding->run; binding++)
		menu_add(&menu, binding->help.keys, binding->help.action);
	menu_add(&menu, "", NULL);
	vector_for_each (other, &app->offered)
		if ((*other)->key)
			menu_add(&menu, (const char[]){ (char)(*other)->key, 0 },
				 (*other)->summary);
	menu_add(&menu, "", NULL);
	menu_add(&menu, "Excl.", "in the function itself");
	menu_add(&menu, "Incl.", "in it and in whatever it calls");
	menu_add(&menu, "Attr.", "the part that is due to this caller or callee");
	menu_run(app, &menu);
}

static void quit(struct app *app, int key UNUSED)
{
	app->is_done = true;
}

const struct binding bindings[] = {
	{ { 'v' }, { "v", "choose a view", "views" }, choose_view },
	{ { INPUT_TAB, INPUT_BACK_TAB },
	  { "Tab, 1-9", "the next view, or one by number", NULL },
	  next_tab },
	{ { INPUT_BACKSPACE, INPUT_ESCAPE, '[', ']' },
	  { "Backspace, [ ]", "go back; go forward", NULL },
	  travel },
	{ { '/' }, { "/", "search for a regular expression", "search" }, search },
	{ { 'n', 'N' }, { "n, N", "the next or previous match", NULL }, search },
	{ { 'f' }, { "f", "keep only the events of the selection", "filter" }, filter },
	{ { 'F' }, { "F", "other filters", NULL }, filter },
	{ { 'u' }, { "u", "undo the last filter", NULL }, filter },
	{ { 'm' }, { "m", "choose the metrics", "metrics" }, choose },
	{ { 's', 'S' }, { "s, S", "choose the order; reverse it", NULL }, choose },
	{ { 'o' }, { "o", "show or hide load objects", NULL }, choose },
	{ { 'i' },
	  { "i", "fold inlined functions into their callers, or show them", NULL },
	  switch_inlines },
	{ { '~' },
	  { "~", "user, expert or machine stacks, for OpenMP and Java", NULL },
	  next_view_mode },
	{ { ':' }, { ":", "run any command of dwell print", NULL }, run_command },
	{ { 'w' }, { "w", "save this view as text", NULL }, save },
	{ { 'r' }, { "r", "read the experiment again", NULL }, reload },
	{ { 'p' }, { "p", "pause the recording, or resume it", NULL }, live_switch_pause },
	{ { 'R' }, { "R", "record a sample point", NULL }, live_take_sample },
	{ { 'b' }, { "b", "in GDB: mark a breakpoint, or unmark it", NULL }, breakpoints_switch },
	{ { CONTROL('l') }, { "Ctrl-L", "redraw", NULL }, redraw },
	{ { '?', INPUT_HELP }, { "?", "this help", NULL }, show_help },
	{ { 'q', CONTROL('c') }, { "q", "quit", NULL }, quit },
	{ .run = NULL },
};

static const struct page_ops *page_for(const struct app *app, const struct input *input)
{
	if (input->key == INPUT_CLICK || input->key == INPUT_DOUBLE_CLICK)
		return chrome_tab_at(app, input);
	if (input->key >= '1' && input->key <= '9' && (size_t)(input->key - '1') < app->tabs.count)
		return app->tabs.items[input->key - '1'];
	for (const struct page_ops *const *ops = all_pages; *ops; ops++)
		if ((*ops)->key == input->key)
			return *ops;
	return NULL;
}

void keys_handle(struct app *app, const struct input *input)
{
	struct page *page = app_page(app);

	if (!input->key)
		return;

	const struct page_ops *wanted = page_for(app, input);
	const bool is_on_tab = wanted && input->key >= INPUT_CLICK;
	if (!is_on_tab && !page->problem && page->ops->handle(page, input))
		return;
	if (wanted) {
		go_to(app, wanted);
		return;
	}
	for (const struct binding *binding = bindings; binding->run; binding++)
		for (size_t i = 0; i < ARRAY_SIZE(binding->keys); i++)
			if (binding->keys[i] == input->key)
				binding->run(app, input->key);
}
