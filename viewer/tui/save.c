#include "config.h"

#include "viewer/tui/save.h"

#include <errno.h>
#include <unistd.h>

#include "viewer/reader/overwrite.h"
#include "viewer/tui/prompt.h"

static char *free_name(const char *stem)
{
	char *name = xasprintf("%s.txt", stem);

	for (unsigned number = 2; access(name, F_OK) == 0; number++) {
		free(name);
		name = xasprintf("%s.%u.txt", stem, number);
	}
	return name;
}

static void write_page(struct page *page, FILE *out)
{
	struct host *host = page->app->host;
	const struct table *table = page->ops->table ? page->ops->table(page) : NULL;

	if (!table) {
		const struct canvas screen = canvas_over_screen();
		struct canvas copy = canvas_create(screen.height, screen.width);

		page->ops->draw(page, &copy);
		canvas_write(&copy, out);
	}
	host->write_report(host, table, out);
}

static struct error *write_file(struct page *page, const char *path)
{
	struct error *err = overwrite_check(path, &app_model(page->app)->session->experiments);
	FILE *out = err ? NULL : fopen(path, "wxe");

	if (!out)
		return err ?: error_from_errno(errno, "cannot create %s", path);
	write_page(page, out);

	const bool has_failed = ferror(out);
	return fclose(out) || has_failed ? error_from_errno(errno, "cannot write %s", path) : NULL;
}

void save_page(struct app *app)
{
	struct page *page = app_page(app);
	AUTO_FREE char *suggested = free_name(page->ops->name);
	AUTO_FREE char *path =
		prompt_ask(app, &(struct question){ "Save as: ", .initial = suggested });

	app_refresh(app);
	if (path && page->problem)
		app_say(app, "There is nothing to save");
	else if (path && !app_fail(app, write_file(page, path)))
		app_say(app, "Saved as %s", path);
}
