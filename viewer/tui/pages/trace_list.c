#include "config.h"

#include "viewer/tui/pages/trace_list.h"

#include "viewer/tui/app.h"
#include "viewer/tui/pages.h"

void trace_list_deinit(struct trace_list *list)
{
	list_deinit(&list->list);
	table_deinit(&list->table);
	vector_deinit(&list->places);
	vector_deinit(&list->visible);
	map_deinit(&list->unfolded);
}

static uint64_t mix(uint64_t key, const char *text)
{
	return hash_bytes((uint64_t[]){ key, hash_bytes(text, strlen(text)) }, 2 * sizeof(key));
}

/* An entry's number changes with its values, so it is known by its frames. */
static uint64_t key_of(const struct table *table, size_t row, uint64_t above)
{
	const struct row *rows = table->rows.items;
	uint64_t key = above;
	size_t end = row + 1;

	for (;
	     rows[row].role != ROW_FRAME && end < table->rows.count && rows[end].role == ROW_FRAME;
	     end++)
		key = mix(key, rows[end].name);
	return end > row + 1 ? key : mix(above, rows[row].name);
}

static void find_places(struct trace_list *list)
{
	const struct table *table = &list->table;
	AUTO_DEINIT(map_deinit) struct map taken = { 0 };

	list->places.count = 0;
	for (size_t row = 0; row < table->rows.count; row++) {
		const struct row *source = &table->rows.items[row];
		struct trace_place place = { .parent = row - 1, .depth = source->depth };

		/* A tree's root is its total, which need not fold. */
		place.depth -= table->style == TABLE_TREE && place.depth;
		while (place.parent != SIZE_MAX &&
		       list->places.items[place.parent].depth >= place.depth)
			place.parent = list->places.items[place.parent].parent;

		struct trace_place *parent =
			place.parent != SIZE_MAX ? &list->places.items[place.parent] : NULL;
		if (parent)
			parent->has_children = true;
		place.key = key_of(table, row, parent ? parent->key : 0);
		if (source->role == ROW_FRAME)
			place.key ^= row - place.parent;
		else
			while (map_insert(&taken, place.key)->value++)
				place.key = hash_bytes(
					(uint64_t[]){ place.key,
						      map_find(&taken, place.key)->value },
					2 * sizeof(place.key));
		vector_push(&list->places, place);
	}
}

bool trace_list_is_unfolded(const struct trace_list *list, size_t row)
{
	const struct trace_place *place = &list->places.items[row];

	return place->has_children && map_find(&list->unfolded, place->key);
}

static void set_unfolded(struct trace_list *list, size_t row, bool is_unfolded)
{
	const struct trace_place *place = &list->places.items[row];

	if (place->has_children && is_unfolded)
		map_insert(&list->unfolded, place->key);
	else if (trace_list_is_unfolded(list, row))
		map_remove(&list->unfolded, place->key);
}

/* The cursor goes to @selected, or to the row that hides it. */
static void list_visible(struct trace_list *list, size_t selected)
{
	struct table *shown = &list->list.table;
	uint32_t deepest = 0;

	shown->style = TABLE_STACKS;
	shown->rows.count = list->visible.count = 0;
	for (size_t row = 0; row < list->places.count; row++) {
		struct row copy = list->table.rows.items[row];

		if (list->places.items[row].depth > deepest)
			continue;
		deepest = list->places.items[row].depth + trace_list_is_unfolded(list, row);
		if (row <= selected)
			list->list.cursor = list->visible.count;
		copy.opens_section &= copy.role == ROW_PLAIN;
		vector_push(&shown->rows, copy);
		vector_push(&list->visible, row);
	}
	list_update(&list->list, list->list.page, &trace_list_style);
}

size_t trace_list_cursor(const struct trace_list *list)
{
	return list->list.cursor < list->visible.count ? list->visible.items[list->list.cursor]
						       : SIZE_MAX;
}

void trace_list_update(struct trace_list *list, const struct page *page,
		       const struct trace_column *columns)
{
	const size_t old = trace_list_cursor(list);
	const uint64_t key = old != SIZE_MAX ? list->places.items[old].key : 0;
	size_t row = 0;

	list->list.page = page;
	list->columns = columns;
	find_places(list);
	trace_list_measure(list);
	while (row < list->places.count && list->places.items[row].key != key)
		row++;
	list_visible(list, row < list->places.count ? row : 0);
}

void trace_list_select(struct trace_list *list, size_t row, bool unfolds)
{
	if (row >= list->places.count)
		return;
	for (size_t above = unfolds ? row : list->places.items[row].parent; above != SIZE_MAX;
	     above = list->places.items[above].parent)
		set_unfolded(list, above, true);
	list_visible(list, row);
}

static void fold_all(struct trace_list *list, size_t cursor)
{
	bool is_any_folded = false;

	for (size_t row = 0; row < list->places.count; row++) {
		is_any_folded |=
			list->places.items[row].has_children && !trace_list_is_unfolded(list, row);
		set_unfolded(list, row, true);
	}
	if (!is_any_folded)
		map_clear(&list->unfolded);
	list_visible(list, cursor);
}

bool trace_list_handle(struct trace_list *list, const struct input *input)
{
	const enum motion motion = input_motion(input->key);
	const bool is_sideways = motion == MOTION_LEFT || motion == MOTION_RIGHT;

	if (!is_sideways && list_handle(&list->list, input))
		return true;

	size_t row = trace_list_cursor(list);
	if (row == SIZE_MAX)
		return false;
	const struct trace_place *place = &list->places.items[row];
	if (input->key == '*') {
		fold_all(list, row);
		return true;
	}
	if (!is_sideways && input->key != ' ')
		return false;

	const bool was_unfolded = trace_list_is_unfolded(list, row);
	const bool unfolds =
		is_sideways ? motion == MOTION_RIGHT : place->has_children && !was_unfolded;
	if (!unfolds && !was_unfolded && place->parent != SIZE_MAX)
		row = place->parent;
	set_unfolded(list, row, unfolds);
	list_visible(list, row);
	return true;
}

bool trace_list_search(struct trace_list *list, const regex_t *pattern, int step)
{
	const size_t count = list->places.count;
	size_t row = trace_list_cursor(list) + count + (size_t)step;

	for (size_t tried = 0; tried < count; tried++, row += count + (size_t)(step ?: 1)) {
		const struct row *candidate = &list->table.rows.items[row %= count];
		const bool is_frame_in_sight = candidate->frame && candidate->role != ROW_FRAME;

		if (regexec(pattern, candidate->name, 0, NULL, 0) == 0 ||
		    (is_frame_in_sight &&
		     regexec(pattern, candidate->frame->name, 0, NULL, 0) == 0)) {
			trace_list_select(list, row, false);
			return true;
		}
	}
	return false;
}

void trace_tell_focus(const struct page *page, const struct row *row, struct focus *focus)
{
	focus->function = row ? row->function : TOTAL_FUNCTION;
	if (!row || row->function == TOTAL_FUNCTION || !row->location)
		return;

	const struct location *location =
		symbols_location(app_model(page->app)->session->symbols, row->location);
	focus->address = location->address;
	focus->file = location->source.file;
	focus->line = location->source.line;
}

void trace_open_code(struct app *app)
{
	const struct page_ops *source = page_named("source");

	app_open(app, source && app_focus(app)->line ? source : &callers_page);
}
