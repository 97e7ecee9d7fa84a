#include "config.h"

#include "viewer/tui/list.h"

#include "viewer/views/plain_rows.h"

enum {
	SHIFT_STEP = 16,
	WHEEL_STEP = 3,
};

void list_deinit(struct list *list)
{
	table_deinit(&list->table);
	layout_deinit(&list->layout);
	vector_deinit(&list->lines);
}

void list_update(struct list *list, const struct page *page, const struct list_style *style)
{
	static const struct list_style usual;

	list->page = page;
	list->style = style ?: &usual;
	layout_deinit(&list->layout);
	list->layout = layout_of(&list->table);
	list->lines.count = 0;
	for (size_t row = 0; row < list->table.rows.count; row++) {
		const char *caption = list->style->caption ? list->style->caption(list, row) : NULL;

		if (caption || (row && list->table.rows.items[row].opens_section))
			vector_push(&list->lines, (struct list_line){ row, caption ?: "" });
		vector_push(&list->lines, (struct list_line){ row, NULL });
	}
	list_select(list, list->cursor);
}

const struct row *list_selected(const struct list *list)
{
	return list->cursor < list->table.rows.count ? &list->table.rows.items[list->cursor] : NULL;
}

void list_select(struct list *list, size_t row)
{
	list->cursor = MIN(row, MAX(list->table.rows.count, 1) - 1);
}

bool list_select_function(struct list *list, function_id function, enum row_role role)
{
	vector_for_each (row, &list->table.rows) {
		if (row->function == function && row->role == role) {
			list->cursor = (size_t)(row - list->table.rows.items);
			return true;
		}
	}
	return false;
}

void list_tell_position(const struct list *list, struct page *page)
{
	snprintf(page->position, sizeof(page->position), "%zu/%zu",
		 MIN(list->cursor + 1, list->table.rows.count), list->table.rows.count);
}

static void move(struct list *list, long rows)
{
	list_select(list, (size_t)MAX((long)list->cursor + rows, 0));
}

static void turn_page(struct list *list, long rows)
{
	list->top = (size_t)MAX((long)list->top + rows, 0);
	move(list, rows);
}

static void scroll_sideways(struct list *list, bool to_right)
{
	if (to_right && list->has_more_columns)
		list->first_group++;
	else if (to_right && list->has_more_text)
		list->shift += SHIFT_STEP;
	else if (!to_right && list->shift)
		list->shift -= SHIFT_STEP;
	else if (!to_right && list->first_group)
		list->first_group--;
}

static bool handle_mouse(struct list *list, const struct input *input)
{
	int y, x;

	if (!canvas_holds(&list->rows, input, &y, &x))
		return false;
	if (input->key == INPUT_WHEEL_UP || input->key == INPUT_WHEEL_DOWN)
		turn_page(list, input->key == INPUT_WHEEL_UP ? -WHEEL_STEP : WHEEL_STEP);
	else if (list->top + (size_t)y < list->lines.count)
		list->cursor = list->lines.items[list->top + (size_t)y].row;
	return input->key != INPUT_DOUBLE_CLICK;
}

bool list_handle(struct list *list, const struct input *input)
{
	const long page = MAX(list->rows.height, 1), all = (long)list->table.rows.count;
	const enum motion motion = input_motion(input->key);

	if (is_mouse(input->key))
		return handle_mouse(list, input);
	if (motion >= MOTION_PAGE_UP && motion <= MOTION_HALF_PAGE_DOWN)
		turn_page(list, motion_rows(motion, page, all));
	else if (motion == MOTION_LEFT || motion == MOTION_RIGHT)
		scroll_sideways(list, motion == MOTION_RIGHT);
	else
		move(list, motion_rows(motion, page, all));
	return motion != MOTION_NONE;
}

bool list_search(struct list *list, const regex_t *pattern, int step)
{
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };
	const size_t count = list->table.rows.count;
	size_t row = list->cursor + count + (size_t)step;

	for (size_t tried = 0; tried < count; tried++, row += count + (size_t)(step ?: 1)) {
		const char *name = list->table.rows.items[row %= count].name;

		if (table_has_plain_rows(&list->table)) {
			plain_row(&list->layout, row, &text);
			name = buffer_string(&text);
		}
		if (regexec(pattern, name, 0, NULL, 0) == 0) {
			list->cursor = row;
			return true;
		}
	}
	return false;
}
