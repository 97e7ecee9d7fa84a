/* Callers and callees: the butterfly. Each wing scrolls by itself, so the centre stays in view. */
#include "config.h"

#include "viewer/analysis/fragment.h"
#include "viewer/tui/figures.h"
#include "viewer/tui/kept_function.h"
#include "viewer/tui/list_page.h"
#include "viewer/tui/pages.h"

enum {
	PARTS = 3, /* by role, from ROW_CALLER */
	LINES_FOR_CAPTIONS = 2 * PARTS,
};

struct part {
	size_t first, count; /* rows */
	size_t top, height;  /* those shown, from `first` */
	char caption[160];
};

struct butterfly {
	struct list_page base;
	VECTOR(struct kept_function) fragment; /* from the outermost in */
	struct part parts[PARTS];
	char worth[128]; /* of the fragment with its callees */
};

/* A part that needs less than an equal share leaves the rest to the others. */
static void share_room(struct part *parts, size_t room, size_t selected)
{
	for (size_t i = 0; i < PARTS; i++)
		parts[i].height = 0;
	for (size_t turn = 0, refusals = 0; room && refusals < PARTS; turn++) {
		struct part *part = &parts[(selected + turn) % PARTS];
		const bool wants = part->height < part->count;

		part->height += wants;
		room -= wants;
		refusals = wants ? 0 : refusals + 1;
	}
}

static void write_caption(struct butterfly *butterfly, size_t index)
{
	struct part *part = &butterfly->parts[index];
	const char *title = (const char *[]){ "Callers", part->count > 1 ? "Fragment" : "Function",
					      "Callees" }[index];
	char range[80] = "";

	if (part->height < part->count)
		snprintf(range, sizeof(range), " %zu-%zu of %zu", part->top + 1,
			 part->top + part->height, part->count);
	snprintf(part->caption, sizeof(part->caption), "%s%.24s%s", title,
		 part->count ? range : ": none", index == 1 ? butterfly->worth : "");
}

static void choose_lines(struct list *list, size_t height)
{
	struct butterfly *butterfly = (struct butterfly *)list->page;
	const bool has_captions = height >= LINES_FOR_CAPTIONS;
	const size_t selected = list_selected(list)->role - ROW_CALLER;

	share_room(butterfly->parts, height - (has_captions ? PARTS : 0), selected);
	list->top = list->lines.count = 0;
	for (size_t i = 0; i < PARTS; i++) {
		struct part *part = &butterfly->parts[i];

		if (i == selected) {
			const size_t at = list->cursor - part->first;

			part->top = MAX(MIN(part->top, at) + part->height, at + 1) - part->height;
		}
		part->top = MIN(part->top, part->count - part->height);
		write_caption(butterfly, i);
		if (has_captions)
			vector_push(&list->lines,
				    (struct list_line){ MIN(part->first + part->top,
							    list->table.rows.count - 1),
							part->caption });
		for (size_t row = part->top; row < part->top + part->height; row++)
			vector_push(&list->lines, (struct list_line){ part->first + row, NULL });
	}
}

static void find_parts(struct butterfly *butterfly)
{
	struct part *parts = butterfly->parts;

	for (size_t i = 0; i < PARTS; i++)
		parts[i].count = 0;
	vector_for_each (row, &butterfly->base.list.table.rows)
		parts[row->role - ROW_CALLER].count++;
	for (size_t i = 1; i < PARTS; i++)
		parts[i].first = parts[i - 1].first + parts[i - 1].count;
}

static void find_worth(struct butterfly *butterfly, struct model *model, const function_id *centre)
{
	const struct measure *sort = model_sort_measure(model);

	if (!sort)
		return;
	uint64_t value = model_values(model, sort->metric)[*centre].inclusive;
	if (butterfly->fragment.count > 1) {
		AUTO_DEINIT(fragment_values_deinit)
		struct fragment_values values = fragment_sum(model->profile, sort->metric, centre,
							     butterfly->fragment.count);

		value = values.inclusive;
	}
	snprintf(butterfly->worth, sizeof(butterfly->worth),
		 " itself; with its callees %s, %s of all",
		 figure_of(model, sort->metric, value).text,
		 figure_of_share(share_of(value, model->profile->totals[sort->metric])).text);
}

/* Select @function in the part of @role, or else the innermost of the centre. */
static struct error *show(struct page *page, function_id function, enum row_role role)
{
	static const struct list_style style = { .choose_lines = choose_lines };
	struct butterfly *butterfly = (struct butterfly *)page;
	struct model *model = app_model(page->app);
	const size_t length = butterfly->fragment.count;
	AUTO_FREE function_id *centre = xcalloc(length, sizeof(*centre));

	for (size_t i = 0; i < length; i++) {
		struct kept_function *kept = &butterfly->fragment.items[i];

		centre[i] = kept_function_find(kept, model);
		if (centre[i] == TOTAL_FUNCTION &&
		    strcmp(kept->name, model->labels[centre[i]]) != 0)
			return error_new("no event has %s", kept->name);
	}
	struct error *err = list_page_show(
		page, length > 1 ? &fragment_view : &callers_view,
		&(struct view_request){ .centre = centre, .centre_length = length }, &style);
	if (err)
		return err;
	find_parts(butterfly);
	find_worth(butterfly, model, centre);
	if (!list_select_function(list_of(page), function, role))
		list_select(list_of(page), butterfly->parts[2].first - 1);
	return NULL;
}

static struct error *fill(struct page *page)
{
	struct butterfly *butterfly = (struct butterfly *)page;
	struct model *model = app_model(page->app);
	const struct row *row = list_selected(list_of(page));
	const function_id function = page->app->focus.function;

	/* A recording that has only begun has no hottest function yet. */
	if (butterfly->fragment.count == 1 &&
	    !strcmp(butterfly->fragment.items->name, model->labels[TOTAL_FUNCTION]))
		free(butterfly->fragment.items[--butterfly->fragment.count].name);
	if (!butterfly->fragment.count)
		vector_push(&butterfly->fragment,
			    function_keep(model, function_or_hottest(model, function)));
	return show(page, function, row ? row->role : ROW_CENTRE);
}

static void deinit(struct page *page)
{
	struct butterfly *butterfly = (struct butterfly *)page;

	vector_for_each (kept, &butterfly->fragment)
		free(kept->name);
	vector_deinit(&butterfly->fragment);
	list_page_deinit(page);
}

/* On the centre, the first callee is taken, so that the key can be held to follow them down. */
static void grow(struct butterfly *butterfly)
{
	struct page *page = &butterfly->base.page;
	const struct row *row = list_selected(list_of(page));

	if (row->role == ROW_CENTRE && butterfly->parts[2].count)
		row = &list_of(page)->table.rows.items[butterfly->parts[2].first];
	if (row->role == ROW_CENTRE || row->function == TOTAL_FUNCTION) {
		app_say(page->app, "Select a caller or a callee to add to the fragment");
		return;
	}
	const struct kept_function kept = function_keep(app_model(page->app), row->function);
	vector_push(&butterfly->fragment, kept);
	if (row->role == ROW_CALLER) {
		memmove(butterfly->fragment.items + 1, butterfly->fragment.items,
			(butterfly->fragment.count - 1) * sizeof(kept));
		butterfly->fragment.items[0] = kept;
	}
	app_fail(page->app,
		 show(page, row->role == ROW_CALLER ? kept.id : TOTAL_FUNCTION, ROW_CENTRE));
}

static void shrink(struct butterfly *butterfly)
{
	struct page *page = &butterfly->base.page;
	struct kept_function *kept = butterfly->fragment.items;
	const bool is_outer = list_of(page)->cursor <= butterfly->parts[1].first;

	if (butterfly->fragment.count == 1) {
		app_say(page->app, "The fragment is one function already");
		return;
	}
	const size_t left = --butterfly->fragment.count;
	free(kept[is_outer ? 0 : left].name);
	if (is_outer)
		memmove(kept, kept + 1, left * sizeof(*kept));
	app_fail(page->app, show(page, is_outer ? kept->id : TOTAL_FUNCTION, ROW_CENTRE));
}

static bool handle(struct page *page, const struct input *input)
{
	struct butterfly *butterfly = (struct butterfly *)page;

	if (input->key == '+' || input->key == '=')
		grow(butterfly);
	else if (input->key == '-')
		shrink(butterfly);
	else if (input->key == 'x')
		app_open(page->app, &callgraph_page);
	else if (input->key == '{' || input->key == '}')
		list_select(list_of(page), input->key == '{' ? 0 : butterfly->parts[2].first);
	else
		return list_page_handle(page, input);
	return true;
}

const struct page_ops callers_page = {
	.name = "callers-callees",
	.title = "Callers",
	.summary = "who calls the selected function, and what it calls",
	.key = 'c',
	.keys =
		(const struct key_help[]){
			{ "Enter", "centre on this one", "re-centre" },
			{ "+", "add it to the centre, as a stack fragment", "grow" },
			{ "-", "take the nearer end off the fragment", "shrink" },
			{ "x", "the selected function in a graph", "graph" },
			{ "{ }", "the first caller; the first callee", NULL },
			{ 0 } },
	.size = sizeof(struct butterfly),
	.fill = fill,
	.deinit = deinit,
	.draw = list_page_draw,
	.handle = handle,
	.tell_focus = list_page_tell_focus,
	.search = list_page_search,
	.table = list_page_table,
};
