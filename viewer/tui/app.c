#include "config.h"

#include "viewer/tui/app.h"

#include "collector/base/text.h"
#include "viewer/analysis/filter/criteria.h"
#include "viewer/reader/progress.h"

enum {
	MAX_HISTORY = 100
};

static void page_destroy(struct page *page)
{
	page->ops->deinit(page);
	free(page->problem);
	free(page->function_name);
	free(page->file);
	free(page);
}

void app_init(struct app *app, struct host *host)
{
	*app = (struct app){ .host = host };
	app_changed(app);
}

void app_deinit(struct app *app)
{
	vector_for_each (page, &app->history)
		page_destroy(*page);
	vector_deinit(&app->history);
	vector_deinit(&app->tabs);
	vector_deinit(&app->offered);
	filters_deinit(&app->filters);
	quality_deinit(&app->quality);
	if (app->pattern)
		regfree(app->pattern);
	free(app->pattern);
	free(app->status);
}

const struct page_ops *app_tab(const struct app *app)
{
	const struct page *page = app_page(app);

	vector_for_each (tab, &app->tabs)
		if (*tab == page->ops)
			return *tab;
	return page->tab;
}

void app_say(struct app *app, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	AUTO_FREE char *text = xvasprintf(format, args);
	va_end(args);
	text[strcspn(text, "\n")] = '\0';
	free(app->status);
	app->status = text_printable(text);
	app->status_is_error = false;
}

bool app_fail(struct app *app, struct error *err)
{
	if (!err)
		return false;
	app_say(app, "%s", err->message);
	app->status_is_error = true;
	error_destroy(err);
	return true;
}

static bool is_current(const struct page *page)
{
	return page->version == page->app->version && !page->problem;
}

static void keep_focus(struct page *page, const struct focus *focus)
{
	const struct host *host = page->app->host;
	char *file = focus->file ? xstrdup(focus->file) : NULL;

	free(page->file);
	page->file = file;
	page->focus =
		(struct focus){ focus->function, focus->line, file, .address = focus->address };
	page->generation = host->generation;
	string_replace(&page->function_name,
		       symbols_function(host->model->session->symbols, focus->function)->name);
}

const struct focus *app_focus(struct app *app)
{
	struct page *page = app_page(app);

	if (!is_current(page))
		return &app->focus;
	app->focus = page->focus;
	if (page->ops->tell_focus) {
		app->focus.line = 0;
		app->focus.file = NULL;
		app->focus.address = 0;
		page->ops->tell_focus(page, &app->focus);
	}
	keep_focus(page, &app->focus);
	app->focus.file = page->file;
	return &app->focus;
}

/* Ids change with the model, and names do not. */
static void find_focus_again(struct page *page)
{
	const struct symbols *symbols = app_model(page->app)->session->symbols;
	const size_t count = symbols_function_count(symbols);
	function_id *id = &page->focus.function;

	if (*id < count && text_equal(symbols_function(symbols, *id)->name, page->function_name))
		return;
	for (*id = (function_id)count - 1; *id != TOTAL_FUNCTION; --*id)
		if (text_equal(symbols_function(symbols, *id)->name, page->function_name))
			return;
}

struct page *app_open(struct app *app, const struct page_ops *ops)
{
	if (!page_is_offered(ops, app_model(app))) {
		app_say(app,
			ops->needs_times && experiment_is_summed(
						    app_model(app)->session->experiments.items[0])
				? "The samples of an epoch have no times, which the view %s needs"
				: "This experiment has no data for the view %s",
			ops->title);
		return NULL;
	}

	struct page *page = xcalloc(1, ops->size);
	*page = (struct page){ .ops = ops, .app = app };
	keep_focus(page, app->history.count ? app_focus(app) : &app->focus);
	while (app->history.count > app->current + 1)
		page_destroy(app->history.items[--app->history.count]);
	if (app->history.count == MAX_HISTORY) {
		page_destroy(app->history.items[0]);
		memmove(app->history.items, app->history.items + 1,
			--app->history.count * sizeof(struct page *));
	}
	app->current = app->history.count;
	vector_push(&app->history, page);
	app->focus = page->focus;
	return page;
}

void app_start_over(struct app *app)
{
	while (app->history.count)
		page_destroy(app->history.items[--app->history.count]);
	app->current = 0;
	app->focus = (struct focus){ 0 };
	app_open(app, app->tabs.items[0]);
}

bool app_travel(struct app *app, int step)
{
	if (app->current + (size_t)step >= app->history.count)
		return false;
	app_focus(app);
	app->current += (size_t)step;
	return true;
}

void app_before_change(struct app *app)
{
	app_focus(app);
	progress_begin();
}

static void add_tab(struct app *app, const struct page_ops *ops)
{
	vector_for_each (tab, &app->tabs)
		if (*tab == ops)
			return;
	if (ops && page_is_offered(ops, app_model(app)))
		vector_push(&app->tabs, ops);
}

/* A list of tabs may well name views that another program has, or other data. */
static void list_pages(struct app *app)
{
	AUTO_FREE char *chosen = xstrdup(app->host->tabs ?: "");

	app->offered.count = app->tabs.count = 0;
	for (const struct page_ops *const *ops = all_pages; *ops; ops++)
		if (page_is_offered(*ops, app_model(app)))
			vector_push(&app->offered, *ops);
	for (char *rest = chosen; rest;) {
		const char *name = strsep(&rest, ":, \t");
		const bool is_index = criteria_find_index(app_model(app)->session, name);

		add_tab(app, page_named(name) ?: is_index ? page_named("indxobj") : NULL);
	}
	if (!app->tabs.count)
		vector_for_each (ops, &app->offered)
			if (!(*ops)->has_no_tab)
				add_tab(app, *ops);
}

void app_changed(struct app *app)
{
	app->version++;
	app->focus = (struct focus){ 0 };
	quality_deinit(&app->quality);
	app->quality = quality_of(app_model(app)->session);
	filters_follow(&app->filters, app_model(app)->session);
	list_pages(app);
}

bool app_set(struct app *app, const char *command, const char *word)
{
	AUTO_DEINIT(buffer_deinit) struct buffer warnings = { 0 };

	app_before_change(app);
	struct error *err = app->host->set(app->host, command, word, &warnings);
	app_changed(app);
	if (warnings.size)
		app_say(app, "%s", buffer_string(&warnings));
	return !app_fail(app, err);
}

static struct error *fill(struct page *page)
{
	struct app *app = page->app;
	struct error *err = model_load_profile(app_model(app));

	if (!err) {
		if (page->generation != app->host->generation)
			find_focus_again(page);
		page->generation = app->host->generation;
		app->focus = page->focus;
		err = page_is_offered(page->ops, app_model(app))
			      ? page->ops->fill(page)
			      : error_new("the experiment has no data for this view");
	}
	/* A comparison drops the model's sums and labels, which other pages point into. */
	if (!app_model(app)->profile) {
		app->version++;
		err = err ?: model_load_profile(app_model(app));
	}
	return err;
}

void app_refresh(struct app *app)
{
	struct page *page = app_page(app);
	const bool is_new = !page->version;

	if (page->version == app->version)
		return;
	progress_begin();
	AUTO(error_destroy) struct error *err = fill(page);
	/* What was cut short must not be shown, whether or not the page noticed. */
	const bool is_cancelled = progress_is_cancelled();

	free(page->problem);
	page->problem = is_cancelled ? xstrdup("cancelled; press r to try again")
			: err	     ? text_printable(err->message)
				     : NULL;
	if (is_cancelled && is_new && app->current) {
		app->current--;
		app_say(app, "Cancelled");
		app_refresh(app);
		return;
	}
	page->version = app->version;
}
