/* Draws a list so that names keep their room: columns that do not fit are scrolled to. */
#include "config.h"

#include "collector/base/text.h"
#include "viewer/tui/app.h"
#include "viewer/tui/breakpoints.h"
#include "viewer/tui/list.h"
#include "viewer/tui/notes.h"
#include "viewer/views/plain_rows.h"

enum {
	MARGIN = 1,
	NAME_ROOM = 32,
	BAR_WIDTH = 8,
	WIDE_BAR_WIDTH = 20,
	WIDE_NAME_ROOM = 90,
	LINES_FOR_HEADINGS = 8,
};

/* Which part of the layout's line is shown, and what follows it. */
struct frame_of_columns {
	size_t start, end;
	int share_column; /* the percentage that the bars stand for, or -1 */
	int bar_x, bar_width, name_x;
};

static size_t next_group(const struct table *table, size_t column)
{
	do
		column++;
	while (column < table->columns.count && !table->columns.items[column].heading);
	return column;
}

static size_t start_of(const struct list *list, size_t column)
{
	return column < list->table.columns.count ? list->layout.places[column].start
						  : list->layout.name_start - 1;
}

static int find_share_column(const struct table *table)
{
	int found = -1;

	for (size_t i = table->columns.count; i--;) {
		const struct column *column = &table->columns.items[i];

		if (*column->unit == '%' &&
		    (found < 0 || column->is_sort_key || !table->columns.items[found].is_sort_key))
			found = (int)i;
	}
	return found;
}

/* Whether the columns of a measure start here, in a comparison. */
static bool is_base(const struct table *table, size_t column)
{
	return table_side(table, column) && table->columns.items[column].heading &&
	       text_ends_with(table->columns.items[column].key, "@1");
}

/* Where some columns must be scrolled to anyway, a bar and whole names are worth more of them. */
static size_t room_for_columns(const struct list *list, int width)
{
	const int fifth = width / 5, most = width - MAX(NAME_ROOM, 2 * fifth);

	if (list->style->puts_bars_first)
		return (size_t)MAX(most - BAR_WIDTH - 2 * MARGIN, 0);
	if (list->table.sides.count || (int)start_of(list, list->table.columns.count) <= most)
		return (size_t)MAX(most, 0);
	const int names =
		list->table.style == TABLE_TREE ? 3 * fifth : MAX(NAME_ROOM + BAR_WIDTH, 2 * fifth);
	return (size_t)MAX(width - names - BAR_WIDTH, 0);
}

static void follow_order(struct list *list, size_t room)
{
	const struct table *table = &list->table;
	size_t group = 0, column = 0;

	for (; column < table->columns.count && !table->columns.items[column].is_sort_key; group++)
		column = next_group(table, column);
	if (column < table->columns.count && group != list->sort_group)
		list->first_group = start_of(list, next_group(table, column)) > room ? group : 0;
	list->sort_group = group;
}

static struct frame_of_columns choose_columns(struct list *list, int width)
{
	const struct table *table = &list->table;
	const size_t count = table->columns.count, room = room_for_columns(list, width);
	struct frame_of_columns frame = { .share_column = find_share_column(table) };
	size_t first = 0, end;

	follow_order(list, room);
	for (size_t i = 0; i < list->first_group && next_group(table, first) < count; i++)
		first = next_group(table, first);
	frame.start = start_of(list, first);
	for (end = MIN(next_group(table, first), count); end < count;) {
		if (start_of(list, next_group(table, end)) - frame.start > room)
			break;
		end = next_group(table, end);
	}
	/* A base is of no use without what is compared with it. */
	for (size_t i = next_group(table, first), stop = end; i < stop && stop < count; i++)
		if (is_base(table, i) && !is_base(table, stop))
			end = i;
	frame.end = start_of(list, end);
	list->first_column = first;
	list->end_column = end;
	list->has_more_columns = end < count;

	frame.bar_x = MARGIN + (int)(frame.end - frame.start);
	const int left = width - frame.bar_x;
	if (frame.share_column >= 0 && !list->style->has_no_bars && left >= NAME_ROOM + BAR_WIDTH)
		frame.bar_width = left >= WIDE_NAME_ROOM ? WIDE_BAR_WIDTH : BAR_WIDTH;
	frame.name_x = frame.bar_x + frame.bar_width + 1;
	return frame;
}

static void put_columns(const struct canvas *canvas, int y, const struct frame_of_columns *frame,
			struct paint paint, struct buffer *line, size_t from, size_t to)
{
	from = MAX(from, frame->start);
	to = MIN(MIN(to, frame->end), line->size);
	if (from < to)
		canvas_printf(canvas, y, MARGIN + (int)(from - frame->start), paint, "%.*s",
			      (int)(to - from), buffer_string(line) + from);
}

/* Append a group's units to its second line of words. False if they do not fit. */
static bool append_units(const struct list *list, size_t first, struct buffer *line)
{
	const struct column *columns = list->table.columns.items;
	const size_t end = next_group(&list->table, first);
	const char *rest = columns[first].heading + list->layout.places[first].first_line;

	line_pad(line, start_of(list, first));
	buffer_append_string(line, rest + (*rest != '\0'));
	for (size_t i = first; i < end; i++) {
		const struct column_place *place = &list->layout.places[i];
		const char *unit = columns[i].unit;

		/* Such as "Bytes Leaked" and "Allocations" say it already. */
		if (*rest && (!*unit || *unit == '#' || strcasestr(columns[first].heading, unit)))
			continue;
		if (*rest && *unit == 's' &&
		    line->size + 1 + strlen(unit) > start_of(list, end) - 2)
			unit = "s";
		line_pad(line, MAX(place->start + place->width - strlen(unit),
				   line->size + (*rest || i > first)));
		buffer_append_string(line, unit);
	}
	return line->size + 2 <= start_of(list, end);
}

/* The last two lines of the headings as one, if there is room in all the columns shown. */
static bool join_headings(const struct list *list, const struct frame_of_columns *frame,
			  struct buffer *line)
{
	line->size = 0;
	for (size_t i = 0; i < list->table.columns.count; i = next_group(&list->table, i))
		if (start_of(list, i) >= frame->start && start_of(list, i) < frame->end &&
		    !append_units(list, i, line))
			return false;
	return true;
}

static void draw_headings(const struct list *list, const struct frame_of_columns *frame,
			  struct canvas *canvas)
{
	const struct table *table = &list->table;
	const struct paint heading = theme_style(STYLE_HEADING);
	AUTO_DEINIT(buffer_deinit) struct buffer line = { 0 };
	size_t sorted = 0;
	struct canvas top;

	while (sorted < table->columns.count && !table->columns.items[sorted].is_sort_key)
		sorted++;
	const size_t from = start_of(list, sorted), to = start_of(list, next_group(table, sorted));
	for (int i = -1; i < HEADING_LINES; i++) {
		if (i < 0)
			layout_sides(&list->layout, &line);
		else if (i == HEADING_LINES - 2 && join_headings(list, frame, &line))
			i++;
		else
			layout_heading(&list->layout, (size_t)i, &line);
		if (!line.size)
			continue;
		top = canvas_take_top(canvas, 1);
		put_columns(&top, 0, frame, heading, &line, 0, SIZE_MAX);
		put_columns(&top, 0, frame, theme_style(STYLE_SORT_HEADING), &line, from, to);
	}
	canvas_put(&top, 0, frame->name_x, heading, list->style->name_heading ?: "Name");
	if (from < to && from >= frame->start && to <= frame->end)
		canvas_put(&top, 0, MARGIN + (int)(to - frame->start) - 2,
			   theme_style(STYLE_SORT_HEADING),
			   app_model(list->page->app)->is_reversed ? glyph("\u25b4", "^")
								   : glyph("\u25be", "v"));
	if (frame->start)
		canvas_put(&top, 0, 0, theme_style(STYLE_KEY), glyph("\u2039", "<"));
	if (list->has_more_columns)
		canvas_put(&top, 0, frame->bar_x - 1, theme_style(STYLE_KEY), glyph("\u203a", ">"));
}

struct paint list_paint(const struct list *list, size_t row, struct paint paint)
{
	return row == list->cursor && !list->is_inactive ? theme_selected(paint) : paint;
}

static struct paint name_paint(const struct list *list, size_t row, const char *text,
			       bool is_strong)
{
	const regex_t *pattern = list->page->app->pattern;
	const bool matches = pattern && regexec(pattern, text, 0, NULL, 0) == 0;

	return list_paint(list, row,
			  theme_style(matches	  ? STYLE_MATCH
				      : is_strong ? STYLE_STRONG
						  : STYLE_PLAIN));
}

static void draw_name(struct list *list, size_t index, const struct canvas *canvas)
{
	const struct row *row = &list->table.rows.items[index];
	const struct paint paint = name_paint(list, index, row->name, row->role == ROW_CENTRE);
	const int x = (int)MIN(2 * row->depth, (uint32_t)canvas->width / 2);

	list->has_more_text |= x + canvas_measure(row->name) - list->shift > canvas->width;
	if (list->style->draw_name)
		list->style->draw_name(list, index, canvas);
	else if (list->shift)
		canvas_put(canvas, 0, x, paint, canvas_skip(row->name, list->shift));
	else
		canvas_name(canvas, 0, x, paint, row->name);
}

static void draw_measured_row(struct list *list, size_t row, const struct frame_of_columns *frame,
			      const struct canvas *line)
{
	AUTO_DEINIT(buffer_deinit) struct buffer cells = { 0 };
	const struct canvas name = canvas_part(line, 0, frame->name_x, 1, line->width);
	const struct cell *values = table_cells(&list->table, row);

	layout_cells(&list->layout, row, &cells);
	for (size_t first = 0, end; first < list->table.columns.count; first = end) {
		end = next_group(&list->table, first);

		const struct cell *last = &values[end - 1];
		const bool is_zero =
			last->type >= CELL_COUNT && last->type <= CELL_TIME && !last->number;
		const struct paint paint = is_zero ? theme_style(STYLE_FAINT)
					   : last->type == CELL_PERCENT
						   ? theme_heat(last->real / 100)
						   : theme_style(STYLE_PLAIN);
		put_columns(line, 0, frame, list_paint(list, row, paint), &cells,
			    start_of(list, first), start_of(list, end));
	}
	if (frame->bar_width && values[frame->share_column].type == CELL_PERCENT) {
		const double share = values[frame->share_column].real / 100;

		canvas_bar(line, 0, frame->bar_x, frame->bar_width,
			   list_paint(list, row, theme_heat(share)), share);
	}
	if (breakpoints_has_row(list->page->app, &list->table.rows.items[row]))
		breakpoints_draw_mark(line, 0, frame->name_x - 1);
	draw_name(list, row, &name);
}

static void draw_plain_row(struct list *list, size_t row, const struct canvas *line)
{
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };
	const bool is_section = list->table.style == TABLE_FIELDS &&
				table_cells(&list->table, row)->type == CELL_BLANK;

	plain_row(&list->layout, row, &text);
	const char *shown = canvas_skip(buffer_string(&text), list->shift);
	canvas_put(line, 0, MARGIN, name_paint(list, row, shown, is_section), shown);
	list->has_more_text |= MARGIN + canvas_measure(shown) > line->width;
}

static void scroll_to_cursor(struct list *list, size_t height)
{
	const struct list_line *lines = list->lines.items;
	size_t line = list->cursor;

	while (lines[line].row != list->cursor || lines[line].caption)
		line++;
	const size_t first = line && lines[line - 1].caption && height > 1 ? line - 1 : line;
	/* After a jump, the rows on both sides matter. */
	if (first + 1 < list->top || line > list->top + height + 1)
		list->top = line - MIN(line, height / 2);
	list->top = MIN(list->top, first);
	if (line >= list->top + height)
		list->top = line + 1 - height;
	list->top = MIN(list->top, list->lines.count - MIN(height, list->lines.count));
}

static void draw_line(struct list *list, const struct list_line *entry,
		      const struct frame_of_columns *frame, const struct canvas *line)
{
	if (entry->caption) {
		if (*entry->caption)
			canvas_rule(line, 0, entry->caption);
		return;
	}
	if (entry->row == list->cursor) {
		const struct paint paint = list_paint(list, entry->row, theme_style(STYLE_PLAIN));

		canvas_fill(line, 0, 0, line->width, paint, " ");
		canvas_put(line, 0, 0, paint, ">");
	}
	if (list->style->draw_row)
		list->style->draw_row(list, entry->row, line);
	else if (table_has_plain_rows(&list->table))
		draw_plain_row(list, entry->row, line);
	else
		draw_measured_row(list, entry->row, frame, line);
}

void list_draw(struct list *list, const struct canvas *canvas)
{
	const bool has_headings = canvas->height >= LINES_FOR_HEADINGS;
	struct frame_of_columns frame = { 0 };

	list->rows = *canvas;
	notes_draw(&list->table, &list->rows);
	list->has_more_text = false;
	if (!list->lines.count) {
		canvas_put(canvas, 0, MARGIN, theme_style(STYLE_FAINT), "Nothing to show");
		return;
	}
	if (!table_has_plain_rows(&list->table)) {
		frame = choose_columns(list, canvas->width);
		if (has_headings)
			draw_headings(list, &frame, &list->rows);
	} else if (has_headings && list->table.style == TABLE_LIST) {
		AUTO_DEINIT(buffer_deinit) struct buffer heading = { 0 };
		const struct canvas top = canvas_take_top(&list->rows, 1);

		plain_heading(&list->layout, &heading);
		canvas_put(&top, 0, MARGIN, theme_style(STYLE_HEADING),
			   canvas_skip(buffer_string(&heading), list->shift));
	}
	(list->style->choose_lines ?: scroll_to_cursor)(list, (size_t)MAX(list->rows.height, 1));
	for (int y = 0; y < list->rows.height && list->top + (size_t)y < list->lines.count; y++) {
		const struct canvas line = canvas_part(&list->rows, y, 0, 1, canvas->width);

		draw_line(list, &list->lines.items[list->top + (size_t)y], &frame, &line);
	}
}
