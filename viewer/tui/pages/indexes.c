/* Metrics by thread, CPU, process, second, or an index object of the user's. */
#include "config.h"

#include "collector/base/text.h"
#include "collector/format/kind_count.h"
#include "viewer/analysis/constructs.h"
#include "viewer/analysis/ranks.h"
#include "viewer/tui/list_page.h"
#include "viewer/tui/pages.h"
#include "viewer/views/filtering.h"

struct index_page {
	struct list_page base;
	size_t own;	   /* which of the user's index objects, if that is what it shows */
	text_list filters; /* by row */
};

static size_t count_own(const struct model *model)
{
	return model->session->criteria->indexes.count - BUILTIN_INDEX_COUNT;
}

static bool has_own(const struct page_ops *ops UNUSED, const struct model *model)
{
	return count_own(model);
}

/* Counts are of no thread, CPU or moment. */
static bool has_moments(const struct page_ops *ops UNUSED, const struct model *model)
{
	vector_for_each (experiment, &model->session->experiments)
		if (!experiment_setting(*experiment, COUNT_SETTING))
			return true;
	return false;
}

static bool has_openmp(const struct page_ops *ops UNUSED, const struct model *model)
{
	return session_has_openmp(model->session);
}

static bool has_ranks(const struct page_ops *ops UNUSED, const struct model *model)
{
	return session_has_ranks(model->session);
}

/* The user's objects start with the first that `tabs` names. */
static size_t first_own(const struct app *app)
{
	const struct session *session = app_model(app)->session;
	const struct index_type *first = session->criteria->indexes.items + BUILTIN_INDEX_COUNT;
	AUTO_FREE char *names = xstrdup(app->host->tabs ?: "");

	for (char *rest = names; rest;) {
		const struct index_type *type =
			criteria_find_index(session, strsep(&rest, ":, \t"));

		if (type && type >= first)
			return (size_t)(type - first);
	}
	return 0;
}

static const struct index_type *type_of(const struct index_page *self)
{
	const struct page *page = &self->base.page;
	const struct model *model = app_model(page->app);
	const size_t own = (first_own(page->app) + self->own) % MAX(count_own(model), 1);

	if (page->ops == &index_objects_page)
		return &model->session->criteria->indexes.items[BUILTIN_INDEX_COUNT + own];
	return criteria_find_index(model->session, page->ops->name);
}

static struct error *fill(struct page *page)
{
	static const struct list_style style = { .puts_bars_first = true };
	struct index_page *self = (struct index_page *)page;
	struct list *list = list_of(page);
	AUTO_FREE char *selected = xstrdup(list_selected(list) ? list_selected(list)->name : "");

	page->tab = &timeline_page;
	table_deinit(&list->table);
	self->filters.count = 0;
	struct error *err =
		index_fill_with_filters(app_model(page->app), type_of(self),
					&(struct view_request){ 0 }, &list->table, &self->filters);
	list_update(list, page, &style);
	for (size_t row = 0; row < list->table.rows.count; row++)
		if (text_equal(list->table.rows.items[row].name, selected))
			list_select(list, row);
	return err;
}

static void deinit(struct page *page)
{
	vector_deinit(&((struct index_page *)page)->filters);
	list_page_deinit(page);
}

static bool handle(struct page *page, const struct input *input)
{
	static const struct page_ops *const round[] = { &threads_page,	    &cpus_page,
							&processes_page,    &seconds_page,
							&ranks_page,	    &openmp_regions_page,
							&openmp_tasks_page, &index_objects_page };
	struct index_page *self = (struct index_page *)page;
	const size_t own = count_own(app_model(page->app));
	size_t at = 0;

	if (list_handle(list_of(page), input))
		return true;
	if (is_activation(input)) {
		filters_narrow_to_selection(page->app);
		return true;
	}
	if (input->key != 'x')
		return false;
	if (page->ops == &index_objects_page && self->own + 1 < own) {
		const size_t next = self->own + 1;

		((struct index_page *)app_open(page->app, page->ops))->own = next;
		return true;
	}
	while (at < ARRAY_SIZE(round) - 1 && round[at] != page->ops)
		at++;
	do
		at = (at + 1) % ARRAY_SIZE(round);
	while (!page_is_offered(round[at], app_model(page->app)));
	app_open(page->app, round[at]);
	return true;
}

static void tell_focus(const struct page *page, struct focus *focus)
{
	const struct index_page *self = (const struct index_page *)page;
	const struct list *list = &self->base.list;

	if (!list_selected(list))
		return;
	focus->filter = self->filters.items[list->cursor];
	focus->filter_title = list_selected(list)->name;
}

static const struct key_help keys[] = {
	{ "Enter", "keep only the events of this row", NULL },
	{ "x", "the next of threads, CPUs, processes, seconds and your own", "group by" },
	{ 0 },
};

#define INDEX_PAGE(name_, title_, summary_) \
	.name = (name_), .title = (title_), .summary = (summary_), .has_no_tab = true, \
	.keys = keys, .size = sizeof(struct index_page), .fill = fill, .deinit = deinit, \
	.draw = list_page_draw, .handle = handle, .tell_focus = tell_focus, \
	.search = list_page_search, .table = list_page_table

const struct page_ops threads_page = {
	INDEX_PAGE("threads", "Threads", "the metrics by thread"),
	.is_offered = has_moments,
};
const struct page_ops cpus_page = {
	INDEX_PAGE("cpus", "CPUs", "the metrics by CPU"),
	.is_offered = has_moments,
};
const struct page_ops processes_page = { INDEX_PAGE("processes", "Processes",
						    "the metrics by process") };
const struct page_ops seconds_page = {
	INDEX_PAGE("seconds", "Seconds", "the metrics by second of the run"),
	.is_offered = has_moments,
};
const struct page_ops ranks_page = {
	INDEX_PAGE("ranks", "Ranks", "the metrics by MPI rank, with the imbalance"),
	.is_offered = has_ranks,
};
const struct page_ops openmp_regions_page = {
	INDEX_PAGE("OMP_preg", "Regions", "the metrics by OpenMP parallel region"),
	.is_offered = has_openmp,
};
const struct page_ops openmp_tasks_page = {
	INDEX_PAGE("OMP_task", "Tasks", "the metrics by OpenMP task construct"),
	.is_offered = has_openmp,
};
const struct page_ops index_objects_page = {
	INDEX_PAGE("indxobj", "Index", "the metrics by your own index objects"),
	.is_offered = has_own,
};
