/* The call tree, top-down and bottom-up. Only what has been unfolded is ever made. */
#include "config.h"

#include "viewer/tui/pages/calltree.h"

#include "viewer/reader/progress.h"
#include "viewer/tui/list_page.h"
#include "viewer/tui/pages.h"
#include "viewer/views/branches.h"

enum {
	NAME_ROOM = 28,
	USUAL_HEIGHT = 18, /* of a list that is yet to be drawn */
	COLUMNS_FOR_WIDE_STEPS = 90,
};

struct shown {
	branch_id branch;
	uint32_t indent; /* an only child has its parent's */
	uint64_t key;	 /* of the names on its path, which last from model to model */
};

struct tree_page {
	struct list_page base;
	struct branches tree;
	bool folds_recursion;
	VECTOR(struct shown) shown; /* by row */
	struct map open;	    /* keys */
	uint64_t selected;	    /* the key to select after a fill */
	uint32_t skipped;	    /* levels of indentation, off the left edge */

	/* While a pattern is typed, the path to its match is open only for the time being. */
	bool is_searching;
	branch_id origin;
	struct map revealed;
};

void calltree_open_folded(struct app *app)
{
	((struct tree_page *)app_open(app, &calltree_page))->folds_recursion = true;
}

static uint64_t child_key(const struct tree_page *page, uint64_t key, branch_id child)
{
	const char *name = page->tree.model->labels[page->tree.list.items[child].function];

	return hash_bytes((const uint64_t[]){ key, hash_bytes(name, strlen(name)) },
			  2 * sizeof(key));
}

static bool is_open(const struct tree_page *page, const struct shown *shown)
{
	return page->tree.list.items[shown->branch].has_children &&
	       (!shown->key || map_find(&page->open, shown->key) ||
		map_find(&page->revealed, shown->key));
}

/* Add the branches above @id to @keys, and return its own key. */
static uint64_t open_path(const struct tree_page *page, branch_id id, struct map *keys)
{
	VECTOR(branch_id) path = { 0 };
	uint64_t key = 0;

	for (; id != ROOT_BRANCH; id = page->tree.list.items[id].parent)
		vector_push(&path, id);
	while (path.count) {
		map_insert(keys, key);
		key = child_key(page, key, path.items[--path.count]);
	}
	vector_deinit(&path);
	return key;
}

static void draw_name(const struct list *list, size_t row, const struct canvas *canvas);

static void make_rows(struct tree_page *page)
{
	static const struct list_style style = { .draw_name = draw_name };
	struct list *list = &page->base.list;
	VECTOR(struct shown) pending = { 0 };

	table_deinit(&list->table);
	branches_start_table(&page->tree, &list->table);
	page->shown.count = 0;
	vector_push(&pending, (struct shown){ .branch = ROOT_BRANCH });
	while (pending.count) {
		const struct shown shown = pending.items[--pending.count];

		if (shown.key == page->selected)
			list->cursor = page->shown.count;
		vector_push(&page->shown, shown);
		branches_add_row(&page->tree, shown.branch, &list->table);
		if (!is_open(page, &shown))
			continue;
		branches_grow(&page->tree, shown.branch);

		const struct branch *branch = &page->tree.list.items[shown.branch];
		for (branch_id id = branch->first_child + branch->child_count;
		     id-- > branch->first_child;)
			vector_push(&pending,
				    (struct shown){ id, shown.indent + (branch->child_count > 1),
						    child_key(page, shown.key, id) });
	}
	vector_deinit(&pending);
	list_update(list, &page->base.page, &style);
}

static struct shown selection(const struct tree_page *page)
{
	return page->shown.items[page->base.list.cursor];
}

/* What was just unfolded lies under the cursor, so leave up to half of the list for it. */
static void show_children(struct tree_page *page)
{
	struct list *list = &page->base.list;
	const size_t height = (size_t)(list->rows.height ?: USUAL_HEIGHT);
	const size_t below =
		MIN(page->tree.list.items[selection(page).branch].child_count, height / 2);

	list->top = MAX(list->top + height, list->cursor + below + 1) - height;
}

static void open_hot_path(struct tree_page *page, branch_id start)
{
	page->selected = open_path(page, branches_hot_end(&page->tree, start), &page->open);
	map_insert(&page->open, page->selected);
}

static void end_search(struct tree_page *page)
{
	map_for_each (entry, &page->revealed)
		map_insert(&page->open, entry->key);
	map_clear(&page->revealed);
	page->is_searching = false;
}

static void grow_tree(struct tree_page *page, function_id function, bool is_new)
{
	const struct tree_form form = { page->base.page.ops == &bottom_up_page,
					page->folds_recursion };

	end_search(page);
	branches_deinit(&page->tree);
	branches_init(&page->tree, app_model(page->base.page.app), form);
	if (is_new) {
		const branch_id wanted = branches_heaviest(&page->tree, function);

		open_hot_path(page, form.is_bottom_up ? wanted : ROOT_BRANCH);
		if (wanted != ROOT_BRANCH)
			page->selected = open_path(page, wanted, &page->open);
		map_insert(&page->open, page->selected);
	}
	make_rows(page);
	if (is_new)
		show_children(page);
}

static struct error *fill(struct page *base)
{
	struct tree_page *page = (struct tree_page *)base;

	base->tab = &calltree_page;
	if (page->shown.count)
		page->selected = selection(page).key;
	grow_tree(page, base->app->focus.function, page->shown.count <= 1);
	return NULL;
}

static void deinit(struct page *base)
{
	struct tree_page *page = (struct tree_page *)base;

	branches_deinit(&page->tree);
	vector_deinit(&page->shown);
	map_deinit(&page->open);
	map_deinit(&page->revealed);
	list_page_deinit(base);
}

/* The lines that lead to a row, from the right to the left. */
static void draw_guides(const struct tree_page *page, const struct shown *shown, int step,
			struct paint paint, const struct canvas *canvas)
{
	const struct branch *branches = page->tree.list.items;
	uint32_t level = shown->indent;

	for (branch_id id = shown->branch; level > page->skipped; id = branches[id].parent) {
		const bool goes_on = branches_has_sibling(&page->tree, id);

		if (branches[branches[id].parent].child_count == 1)
			continue;
		const int x = (int)(--level - page->skipped) * step;
		if (id == shown->branch) {
			canvas_fill(canvas, 0, x, step, paint, glyph("\u2500", "-"));
			canvas_fill(canvas, 0, x, 1, paint,
				    goes_on ? glyph("\u251c", "|") : glyph("\u2514", "`"));
		} else if (goes_on) {
			canvas_fill(canvas, 0, x, 1, paint, glyph("\u2502", "|"));
		}
	}
}

/* Deep in the tree, the outer levels slide off the left edge, several at a time. */
static void follow_cursor(struct tree_page *page, uint32_t levels)
{
	const uint32_t indent = selection(page).indent;

	if (indent > page->skipped + levels || (page->skipped && indent <= page->skipped))
		page->skipped = indent - MIN(indent, MAX(levels * 2 / 3, 1));
}

static void draw_name(const struct list *list, size_t row, const struct canvas *canvas)
{
	struct tree_page *page = (struct tree_page *)list->page;
	const struct shown *shown = &page->shown.items[row];
	const struct branch *branch = &page->tree.list.items[shown->branch];
	const struct paint faint = list_paint(list, row, theme_style(STYLE_FAINT));
	const int step = canvas->width >= COLUMNS_FOR_WIDE_STEPS ? 2 : 1;
	const int levels = MAX((canvas->width - MAX(NAME_ROOM, canvas->width / 2)) / step, 2);
	const char *name = list->table.rows.items[row].name;
	const regex_t *pattern = list->page->app->pattern;
	const bool matches = pattern && regexec(pattern, name, 0, NULL, 0) == 0;

	follow_cursor(page, (uint32_t)levels);
	const int level = (int)shown->indent - (int)page->skipped, most = levels + levels / 2;
	int x = MIN(MAX(level, 0), most) * step;
	const struct canvas guides = canvas_part(canvas, 0, 0, 1, x);

	draw_guides(page, shown, step, faint, &guides);
	/* A row that cannot have its true indentation says so. */
	if (level < 0 || level > most)
		x = canvas_put(canvas, 0, x, faint,
			       level < 0 ? glyph("\u00ab", "<") : glyph("\u00bb", ">"));
	x = canvas_put(canvas, 0, x, list_paint(list, row, theme_style(STYLE_HEADING)),
		       !branch->has_children  ? "  "
		       : is_open(page, shown) ? glyph("\u25be ", "- ")
					      : glyph("\u25b8 ", "+ "));
	if (branch->is_recursive)
		x = canvas_put(canvas, 0, x, list_paint(list, row, theme_ink(HUE_GREEN)),
			       glyph("\u21bb ", "@ "));
	canvas_name(canvas, 0, x,
		    list_paint(list, row, theme_style(matches ? STYLE_MATCH : STYLE_PLAIN)), name);
}

static void draw(struct page *base, const struct canvas *canvas)
{
	const struct tree_page *page = (const struct tree_page *)base;
	struct canvas rest = *canvas;
	const struct canvas strip = canvas_take_bottom(&rest, rest.height >= 12);
	AUTO_FREE char *caption =
		xasprintf("%s%s; depth %u",
			  page->tree.form.is_bottom_up ? "Bottom-up: callers under each function"
						       : "Top-down",
			  page->folds_recursion ? ", recursion folded" : "",
			  page->tree.list.items[selection(page).branch].depth);

	list_page_draw(base, &rest);
	canvas_rule(&strip, 0, caption);
}

static void set_open(struct tree_page *page, bool opens)
{
	page->selected = selection(page).key;
	if (opens)
		map_insert(&page->open, page->selected);
	else
		map_remove(&page->open, page->selected);
	make_rows(page);
	if (opens)
		show_children(page);
}

static void select_parent(struct tree_page *page)
{
	const branch_id parent = page->tree.list.items[selection(page).branch].parent;

	while (selection(page).branch != parent)
		page->base.list.cursor--;
}

/* Where there is nothing to fold or unfold, these keys scroll to other columns. */
static bool handle_sideways(struct tree_page *page, bool to_right)
{
	const struct shown shown = selection(page);

	if (to_right &&
	    (is_open(page, &shown) || !page->tree.list.items[shown.branch].has_children))
		return !page->base.list.has_more_columns;
	if (!to_right && page->base.list.first_group)
		return false;
	if (to_right || (shown.key && is_open(page, &shown)))
		set_open(page, to_right);
	else
		select_parent(page);
	return true;
}

static void switch_recursion(struct tree_page *page, function_id selected)
{
	page->folds_recursion = !page->folds_recursion;
	grow_tree(page, selected, true);
	if (!page->folds_recursion || !progress_is_cancelled())
		return;
	page->folds_recursion = false;
	grow_tree(page, selected, true);
	app_say(page->base.page.app, "Cancelled");
}

static bool handle(struct page *base, const struct input *input)
{
	struct tree_page *page = (struct tree_page *)base;
	const enum motion motion = input_motion(input->key);

	end_search(page);
	if ((motion == MOTION_LEFT || motion == MOTION_RIGHT) &&
	    handle_sideways(page, motion == MOTION_RIGHT))
		return true;
	if (list_handle(list_of(base), input))
		return true;

	const struct shown shown = selection(page);
	if (is_activation(input) || input->key == ' ') {
		set_open(page, !is_open(page, &shown));
	} else if (input->key == '*') {
		open_hot_path(page, shown.branch);
		make_rows(page);
		show_children(page);
	} else if (input->key == '0') {
		map_clear(&page->open);
		page->selected = 0;
		make_rows(page);
	} else if (input->key == 'z') {
		switch_recursion(page, page->tree.list.items[shown.branch].function);
	} else if (input->key == 'x') {
		const bool folds = page->folds_recursion;

		base = app_open(base->app,
				base->ops == &calltree_page ? &bottom_up_page : &calltree_page);
		((struct tree_page *)base)->folds_recursion = folds;
	} else {
		return false;
	}
	return true;
}

/* Bottom-up, a function's own row is of more use than the places where it is a caller. */
static bool find_leaf(const struct branches *tree, const bool *is_wanted, branch_id *ret)
{
	const struct branch *root = tree->list.items;

	for (*ret = root->first_child; *ret < root->first_child + root->child_count; ++*ret)
		if (is_wanted[tree->list.items[*ret].function])
			return true;
	return false;
}

static bool search(struct page *base, const regex_t *pattern, int step)
{
	struct tree_page *page = (struct tree_page *)base;
	const struct model *model = page->tree.model;
	AUTO_FREE bool *is_wanted =
		xcalloc(symbols_function_count(model->session->symbols), sizeof(*is_wanted));
	branch_id found;

	for (function_id id = TOTAL_FUNCTION + 1; model->labels[id]; id++)
		is_wanted[id] = regexec(pattern, model->labels[id], 0, NULL, 0) == 0;
	if (!page->is_searching || step)
		page->origin = selection(page).branch;
	page->is_searching = true;
	if (step || !page->tree.form.is_bottom_up || !find_leaf(&page->tree, is_wanted, &found)) {
		found = page->origin;
		if (!branches_find(&page->tree, is_wanted, step, &found))
			return false;
	}
	map_clear(&page->revealed);
	page->selected = open_path(page, found, &page->revealed);
	make_rows(page);
	return true;
}

#define TREE_PAGE(other) \
	.keys = \
		(const struct key_help[]){ \
			{ "Enter, Space", "fold or unfold; also Left and Right", NULL }, \
			{ "*", "expand the hot path from here", "hot path" }, \
			{ "x", "the tree " other, other }, \
			{ "z", "fold recursion, or show every call", "recursion" }, \
			{ "0", "fold everything", NULL }, \
			{ 0 } \
		}, \
	.size = sizeof(struct tree_page), .fill = fill, .deinit = deinit, .draw = draw, \
	.handle = handle, .tell_focus = list_page_tell_focus, .search = search, \
	.table = list_page_table

const struct page_ops calltree_page = {
	.name = "calltree",
	.title = "Tree",
	.summary = "the tree of calls, from the top down",
	.key = 't',
	TREE_PAGE("bottom-up"),
};

const struct page_ops bottom_up_page = {
	.name = "bottom-up",
	.title = "Bottom-up",
	.summary = "the tree from where the cost arose up through the callers",
	.has_no_tab = true,
	TREE_PAGE("top-down"),
};
