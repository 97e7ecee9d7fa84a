/* Data objects, the members of structures, and memory objects such as cache lines. */
#include "config.h"

#include "collector/base/text.h"
#include "viewer/analysis/filter/criteria.h"
#include "viewer/tui/list_page.h"
#include "viewer/tui/pages.h"
#include "viewer/views/data/data.h"

struct data_page {
	struct list_page base;
	size_t type;	   /* which of the memory objects that have data, counting round */
	text_list filters; /* by row */
};

static bool has_addresses(const struct page_ops *ops UNUSED, const struct model *model)
{
	return session_has_addresses(model->session);
}

static const struct memory_type *type_at(const struct session *session, size_t number)
{
	const memory_type_list *types = &session->criteria->memory_types;

	for (size_t i = 0; session_has_addresses(session); i = (i + 1) % types->count)
		if (memory_type_has_data(session, &types->items[i]) && !number--)
			return &types->items[i];
	return types->items;
}

static struct error *fill_table(struct data_page *self, struct table *table)
{
	const struct page *page = &self->base.page;
	const struct model *model = app_model(page->app);
	const struct view_request request = { 0 };

	if (page->ops == &data_objects_page)
		return data_objects_fill(model, &request, table, &self->filters);
	if (page->ops == &data_layout_page)
		return data_layout_fill(model, &request, table, &self->filters);
	return memory_objects_fill(model, type_at(model->session, self->type), &request, table,
				   &self->filters);
}

static void draw_member(const struct list *list, size_t row, const struct canvas *canvas)
{
	const struct row *entry = &list->table.rows.items[row];

	canvas_put(canvas, 0, 2 * (int)entry->depth, list_paint(list, row, (struct paint){ 0 }),
		   entry->name);
}

static struct error *fill(struct page *page)
{
	static const struct list_style layout_style = { .draw_name = draw_member,
							.has_no_bars = true };
	struct data_page *self = (struct data_page *)page;
	struct list *list = list_of(page);
	AUTO_FREE char *selected = xstrdup(list_selected(list) ? list_selected(list)->name : "");

	page->tab = &data_objects_page;
	table_deinit(&list->table);
	self->filters.count = 0;
	struct error *err = fill_table(self, &list->table);
	if (err)
		return err;
	list_update(list, page, page->ops == &data_layout_page ? &layout_style : NULL);
	if (!list_selected(list) || !text_equal(list_selected(list)->name, selected))
		for (size_t row = list->table.rows.count; row-- > 0;)
			if (text_equal(list->table.rows.items[row].name, selected))
				list_select(list, row);
	return NULL;
}

static void deinit(struct page *page)
{
	vector_deinit(&((struct data_page *)page)->filters);
	list_page_deinit(page);
}

static bool handle(struct page *page, const struct input *input)
{
	const struct data_page *self = (struct data_page *)page;
	const struct session *session = app_model(page->app)->session;
	const size_t next = self->type + 1;

	if (list_handle(list_of(page), input))
		return true;
	if (is_activation(input))
		filters_narrow_to_selection(page->app);
	else if (input->key != 'x')
		return false;
	else if (page->ops == &data_objects_page)
		app_open(page->app, &data_layout_page);
	else if (page->ops == &data_layout_page)
		app_open(page->app, &memory_objects_page);
	else if (type_at(session, next) == type_at(session, 0))
		app_open(page->app, &data_objects_page);
	else
		((struct data_page *)app_open(page->app, page->ops))->type = next;
	return true;
}

static void tell_focus(const struct page *page, struct focus *focus)
{
	const struct data_page *self = (const struct data_page *)page;
	const struct list *list = &self->base.list;

	if (!list_selected(list) || list->cursor >= self->filters.count)
		return;
	focus->filter = self->filters.items[list->cursor];
	focus->filter_title = list_selected(list)->name;
}

static const struct key_help keys[] = {
	{ "Enter", "keep only the events of this row, to see who causes them", "filter" },
	{ "x", "the next of objects, members, cache lines, pages and your own", "group by" },
	{ 0 },
};

#define DATA_PAGE(name_, title_, summary_) \
	.name = (name_), .title = (title_), .summary = (summary_), .is_offered = has_addresses, \
	.keys = keys, .size = sizeof(struct data_page), .fill = fill, .deinit = deinit, \
	.draw = list_page_draw, .handle = handle, .tell_focus = tell_focus, \
	.search = list_page_search, .table = list_page_table

const struct page_ops data_objects_page = {
	DATA_PAGE("data_objects", "Data", "variables, allocation sites and stacks"),
};
const struct page_ops data_layout_page = {
	DATA_PAGE("data_layout", "Layout", "structures, member by member"),
	.has_no_tab = true,
};
const struct page_ops memory_objects_page = {
	DATA_PAGE("memobj", "Memory", "cache lines, pages and your own memory objects"),
	.has_no_tab = true,
};
