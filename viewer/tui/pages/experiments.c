/* The experiments that are loaded, with keys to add and drop them. */
#include "config.h"

#include <glob.h>
#include <sys/stat.h>

#include "viewer/analysis/comparison.h"
#include "viewer/tui/list_page.h"
#include "viewer/tui/menu.h"
#include "viewer/tui/pages.h"
#include "viewer/tui/prompt.h"

static bool is_loaded(const struct session *session, const char *path)
{
	struct stat wanted, loaded;

	if (stat(path, &wanted) != 0)
		return false;
	vector_for_each (experiment, &session->experiments)
		if (stat((*experiment)->named_as, &loaded) == 0 && loaded.st_dev == wanted.st_dev &&
		    loaded.st_ino == wanted.st_ino)
			return true;
	return false;
}

/* NULL if the user backs out. The caller frees it. */
static char *choose_path(struct app *app)
{
	AUTO_DEINIT(menu_deinit) struct menu menu = { .title = "Add an experiment" };
	AUTO_DEINIT(globfree) glob_t found = { 0 };
	AUTO_FREE const char **paths = NULL;

	glob("*.{er,erg}", GLOB_BRACE, NULL, &found);
	paths = xcalloc(found.gl_pathc + 1, sizeof(*paths));
	for (size_t i = 0; i < found.gl_pathc; i++) {
		if (is_loaded(app_model(app)->session, found.gl_pathv[i]))
			continue;
		paths[menu.items.count] = found.gl_pathv[i];
		menu_add(&menu, found.gl_pathv[i], NULL);
	}
	menu_add(&menu, "Type a path...", NULL);
	if (menu.items.count > 1 && menu_run(app, &menu) != INPUT_ENTER)
		return NULL;
	return paths[menu.cursor] ? xstrdup(paths[menu.cursor])
				  : prompt_ask(app, &(struct question){ .label = "Add: " });
}

static void add(struct app *app)
{
	AUTO_FREE char *path = choose_path(app);

	if (path && *path && app_set(app, "add_exp", path) && !app->status)
		app_say(app, "Added %s; C compares the functions, and D their call paths", path);
}

static bool handle(struct page *page, const struct input *input)
{
	if (input->key == '+' || input->key == '=') {
		add(page->app);
	} else if (input->key == '-' || input->key == INPUT_DELETE) {
		AUTO_FREE char *id = xasprintf("%zu", list_of(page)->cursor + 1);

		app_set(page->app, "drop_exp", id);
	} else {
		return list_handle(list_of(page), input);
	}
	return true;
}

static void draw(struct page *page, const struct canvas *canvas)
{
	const struct model *model = app_model(page->app);
	struct canvas rest = *canvas;
	const struct canvas foot = canvas_take_bottom(&rest, canvas->height > 4);

	canvas_put(
		&foot, 0, 1, theme_style(STYLE_FAINT),
		comparison_has_sides(model->session)
			? "The first is the base of comparisons. Views that cannot compare sum them all."
			: "Add another experiment to compare it with this one.");
	list_page_draw(page, &rest);
}

const struct page_ops experiments_page = {
	.name = "experiment_list",
	.title = "Experiments",
	.summary = "the experiments that are loaded; add or drop one",
	.key = 'E',
	.has_no_tab = true,
	.keys = (const struct key_help[]){ { "+", "load another experiment", "add" },
					   { "-", "unload this one; its files stay", "drop" },
					   { 0 } },
	.size = sizeof(struct list_page),
	.details = &experiment_list_view,
	.fill = list_page_fill,
	.deinit = list_page_deinit,
	.draw = draw,
	.handle = handle,
	.search = list_page_search,
	.table = list_page_table,
};
