#include "config.h"

#include <inttypes.h>

#include "collector/base/clock.h"
#include "collector/base/file.h"
#include "collector/base/text.h"
#include "viewer/analysis/stack_list.h"
#include "viewer/tui/notes.h"
#include "viewer/tui/pages/trace_family.h"
#include "viewer/tui/pages/trace_list.h"
#include "viewer/views/plain_rows.h"

enum {
	GAP = 2,
	MAIN_COLUMNS = 4, /* these matter more than the bar */
	NAME_ROOM = 26,
	ROOM_FOR_BAR = 34,
	ROOM_FOR_WIDE_BAR = 90,
	BAR_WIDTH = 6,
	WIDE_BAR_WIDTH = 20,
	FRAME_ROOM = 44,
	CALLER_ROOM = 8,
	LONGEST_CALLER = 32,
	MANY_COLUMNS = 9,
	LINES_FOR_HEADING = 3,
	LINES_FOR_DETAILS = 10,
	FIELD_WIDTH = 34,
};

/* Some views keep times and sizes as plain numbers, with the unit in the column. */
static struct cell with_unit(const struct column *column, struct cell cell)
{
	if (cell.type == CELL_COUNT && text_ends_with(column->key, "_ns"))
		cell.type = CELL_TIME;
	else if (cell.type == CELL_COUNT && text_equal(column->unit, "KiB"))
		cell = cell_of_unit(UNIT_BYTES, cell.number << 10);
	else if (cell.type == CELL_CHANGE && text_equal(column->unit, "KiB"))
		cell.change *= 1024;
	return cell;
}

static struct cell value_at(const struct trace_list *list, size_t row, size_t column)
{
	struct cell sum = { .type = CELL_BLANK };

	for (uint64_t bits = list->sources[column]; bits; bits &= bits - 1) {
		const int index = __builtin_ctzll(bits);
		const struct cell cell = with_unit(&list->table.columns.items[index],
						   table_cells(&list->table, row)[index]);

		if (sum.type == CELL_BLANK)
			sum = cell;
		else if (cell.type != CELL_BLANK)
			sum.number += cell.number;
	}
	return sum;
}

static bool is_amount(const struct cell *cell)
{
	return cell->type == CELL_COUNT || cell->type == CELL_BYTES || cell->type == CELL_TIME;
}

static const char *text_of(const struct cell *cell, struct short_text *room)
{
	if (cell->type == CELL_TEXT || cell->type == CELL_BLANK)
		return cell->type == CELL_TEXT ? cell->text : "";
	if (cell->type == CELL_PERCENT)
		snprintf(room->text, sizeof(room->text), "%.1f", cell->real);
	else if (cell->type == CELL_COUNT || !cell->number)
		snprintf(room->text, sizeof(room->text), "%" PRIu64, cell->number);
	else if (cell->type == CELL_CHANGE)
		snprintf(room->text, sizeof(room->text), "%c%.24s", cell->change < 0 ? '-' : '+',
			 trace_bytes(cell_magnitude(cell).number).text);
	else
		*room = cell->type == CELL_TIME ? trace_time(cell->number)
						: trace_bytes(cell->number);
	return room->text;
}

static uint64_t sources_of(const struct table *table, const char *keys)
{
	AUTO_FREE char *copy = xstrdup(keys);
	uint64_t bits = 0;

	for (char *rest = copy, *key; (key = strsep(&rest, " "));)
		for (size_t i = 0; i < table->columns.count; i++)
			bits |= (uint64_t)text_equal(table->columns.items[i].key, key) << i;
	return bits;
}

void trace_list_measure(struct trace_list *list)
{
	struct short_text room;

	list->most = 0;
	for (size_t i = 0; list->columns[i].keys; i++) {
		bool has_values = false;
		int width = canvas_measure(list->columns[i].heading);

		list->sources[i] = sources_of(&list->table, list->columns[i].keys);
		for (size_t row = 0; row < list->table.rows.count; row++) {
			const struct cell cell = value_at(list, row, i);

			if (cell.type == CELL_BLANK)
				continue;
			has_values |= !i || cell.number;
			width = MAX(width, canvas_measure(text_of(&cell, &room)));
			if (!i && is_amount(&cell))
				list->most = MAX(list->most, cell.number);
		}
		list->widths[i] = has_values ? width : 0;
	}
}

/* Columns that would crowd out the names are left to the details. */
static void place_columns(struct trace_list *list, int width)
{
	size_t count = 0;

	for (list->bar_x = GAP; list->columns[count].keys; count++) {
		const int needed = list->widths[count] ? list->widths[count] + GAP : 0;

		if (count &&
		    list->bar_x + needed > width - (count < MAIN_COLUMNS || list->prefers_columns
							    ? NAME_ROOM
							    : ROOM_FOR_BAR))
			break;
		list->bar_x += needed;
	}
	list->shown_columns = count;

	const int left = list->most ? width - list->bar_x : 0;
	list->name_x = list->bar_x + (left >= ROOM_FOR_WIDE_BAR ? WIDE_BAR_WIDTH + 1
				      : left >= ROOM_FOR_BAR	? BAR_WIDTH + 1
								: 0);
}

static int put_column(const struct trace_list *list, size_t column, const struct canvas *line,
		      int x, struct paint paint, const char *text)
{
	if (!list->widths[column])
		return x;
	canvas_put(line, 0, x + list->widths[column] - canvas_measure(text), paint, text);
	return x + list->widths[column] + GAP;
}

static void draw_values(const struct trace_list *list, size_t index, const struct canvas *line)
{
	const size_t row = list->visible.items[index];
	const struct cell first = value_at(list, row, 0);
	double share =
		is_amount(&first) && list->most ? (double)first.number / (double)list->most : 0;
	struct short_text room;
	int x = GAP;

	for (size_t i = 0; i < list->shown_columns; i++) {
		const struct cell cell = value_at(list, row, i);
		struct paint paint = theme_style(cell.number ? STYLE_PLAIN : STYLE_FAINT);

		if (i == 1 && cell.type == CELL_PERCENT)
			paint = theme_heat(share = cell.real / 100);
		x = put_column(list, i, line, x, list_paint(&list->list, index, paint),
			       text_of(&cell, &room));
	}
	if (list->name_x > list->bar_x)
		canvas_bar(line, 0, list->bar_x, list->name_x - list->bar_x - 1,
			   list_paint(&list->list, index, theme_heat(share)), share);
}

int trace_draw_frame(const struct canvas *line, int x, struct paint name, struct paint place,
		     const struct row_frame *frame)
{
	AUTO_FREE char *where =
		frame->file && frame->line
			? xasprintf(" %s:%" PRIu32 "%s", path_base(frame->file), frame->line,
				    frame->is_inlined ? " (inlined)" : "")
			: xasprintf(" %s", path_base(frame->object ?: ""));
	const int needed = canvas_measure(where), room = line->width - x;
	const bool fits = needed + MIN(canvas_measure(frame->function), NAME_ROOM) <= room;
	const struct canvas part = canvas_part(line, 0, 0, 1, line->width - (fits ? needed : 0));

	x = canvas_name(&part, 0, x, name, frame->function);
	return fits ? canvas_put(line, 0, x, place, where) : x;
}

/* "Leak #3" says nothing that its place in the list does not. */
static const char *label_of(const struct row *row)
{
	const char *number = row->role == ROW_ENTRY && row->frame ? strstr(row->name, " #") : NULL;

	if (row->role == ROW_FRAME)
		return NULL;
	if (!number)
		return row->name;
	return strstr(number, ": ") ? strstr(number, ": ") + 2 : NULL;
}

/* The end of a path says the most. */
static void put_label(const struct canvas *line, int x, struct paint paint, const char *label)
{
	const int excess = x + canvas_measure(label) - line->width;

	if (*label == '/' && excess > 0)
		canvas_printf(line, 0, x, paint, "%s%s", glyph("\u2026", "<"),
			      canvas_skip(label, excess + 1));
	else
		canvas_put(line, 0, x, paint, label);
}

static struct paint name_paint(const struct list *list, size_t index, const char *text,
			       enum style style)
{
	const regex_t *pattern = list->page->app->pattern;

	return list_paint(list, index,
			  theme_style(pattern && regexec(pattern, text, 0, NULL, 0) == 0
					      ? STYLE_MATCH
					      : style));
}

/* Many stacks end in one function, such as a wrapper of malloc. Its callers tell them apart. */
static void draw_callers(const struct table *table, size_t head, const struct canvas *line, int x,
			 struct paint paint)
{
	const struct row *rows = table->rows.items;
	bool is_above = false;

	for (size_t row = head + 1; row < table->rows.count && rows[row].role == ROW_FRAME &&
				    x + CALLER_ROOM < line->width;
	     row++) {
		if (is_above && !object_is_runtime(rows[row].frame->object)) {
			const struct canvas part = canvas_part(line, 0, 0, 1, x + LONGEST_CALLER);

			x = canvas_put(line, 0, x, paint, glyph(" \u2039 ", " < "));
			x = canvas_name(&part, 0, x, paint, rows[row].frame->function);
		}
		is_above |= rows[row].frame == rows[head].frame;
	}
}

static void draw_name(const struct trace_list *list, size_t index, const struct canvas *line)
{
	const size_t source = list->visible.items[index];
	const struct row *row = &list->table.rows.items[source];
	const struct trace_place *place = &list->places.items[source];
	const struct paint faint = list_paint(&list->list, index, theme_style(STYLE_FAINT));
	const bool folds = list->table.style == TABLE_STACKS || list->table.style == TABLE_TREE;
	const char *label = label_of(row);
	int x = list->name_x;

	if (row->role == ROW_FRAME)
		x = MAX(MIN(x, line->width - FRAME_ROOM), 0);
	x += GAP * (int)place->depth;
	if (place->has_children)
		canvas_put(line, 0, x, list_paint(&list->list, index, theme_style(STYLE_KEY)),
			   trace_list_is_unfolded(list, source) ? glyph("\u25be", "-")
								: glyph("\u25b8", "+"));
	x += folds ? GAP : 0;
	if (!row->frame) {
		const struct paint paint = name_paint(&list->list, index, row->name, STYLE_PLAIN);

		if (row->function != TOTAL_FUNCTION && (row->location || place->depth))
			canvas_name(line, 0, x, paint, row->name);
		else
			put_label(line, x, paint, row->name);
		return;
	}
	if (label) {
		const int kept = MIN(canvas_measure(row->frame->name), (line->width - x) / 2);
		const struct canvas part = canvas_part(line, 0, 0, 1, line->width - kept);

		x = canvas_put(&part, 0, x, name_paint(&list->list, index, label, STYLE_HEADING),
			       label) +
		    1;
	}
	x = trace_draw_frame(line, x,
			     name_paint(&list->list, index, row->frame->name,
					row->role != ROW_FRAME			? STYLE_STRONG
					: object_is_runtime(row->frame->object) ? STYLE_FAINT
										: STYLE_PLAIN),
			     faint, row->frame);
	if (row->role != ROW_FRAME && !trace_list_is_unfolded(list, source))
		draw_callers(&list->table, source, line, x, faint);
}

static void draw_field(const struct trace_list *list, size_t index, const struct canvas *line)
{
	const char *name = list->table.rows.items[index].name;
	const struct cell *cell = table_cells(&list->table, index);
	const bool is_section = cell->type == CELL_BLANK;
	const int end = canvas_put(
		line, 0, is_section ? GAP : 2 * GAP,
		name_paint(&list->list, index, name, is_section ? STYLE_HEADING : STYLE_PLAIN),
		name);
	struct short_text room;
	const char *text = text_of(cell, &room);

	canvas_put(line, 0, MAX(end + GAP, FIELD_WIDTH + NAME_ROOM / 2 - canvas_measure(text)),
		   list_paint(&list->list, index, theme_style(STYLE_STRONG)), text);
}

static void draw_row(const struct list *rows, size_t index, const struct canvas *line)
{
	const struct trace_list *list = (const struct trace_list *)rows;

	if (list->table.style == TABLE_FIELDS) {
		draw_field(list, index, line);
		return;
	}
	draw_values(list, index, line);
	draw_name(list, index, line);
}

const struct list_style trace_list_style = { .draw_row = draw_row };

void trace_list_draw(struct trace_list *list, const struct canvas *canvas)
{
	struct canvas rest = *canvas;
	const struct canvas heading =
		canvas_take_top(&rest, list->columns->keys && list->visible.count &&
					       rest.height >= LINES_FOR_HEADING);
	int x = GAP;

	place_columns(list, canvas->width);
	for (size_t i = 0; i < list->shown_columns; i++)
		x = put_column(list, i, &heading, x, theme_style(STYLE_HEADING),
			       list->columns[i].heading);
	list_draw(&list->list, &rest);
}

static void append_values(const struct table *table, size_t row, struct buffer *text)
{
	for (size_t i = 0; i < table->columns.count; i++) {
		const struct column *column = &table->columns.items[i];
		const struct cell *cell = &table_cells(table, row)[i];

		if (cell->type == CELL_BLANK || !cell->number || text_equal(column->key, "chart") ||
		    (cell->type == CELL_TEXT && cell->text == table->rows.items[row].name))
			continue;
		if (cell->type == CELL_PERCENT) {
			buffer_printf(text, " (%.2f%%)", cell->real);
			continue;
		}
		buffer_printf(text, "%s %s ", column->heading ? "," : "", column->heading ?: "x");
		if (cell->type == CELL_TIME)
			buffer_printf(text, "%.6f s", seconds_from_ns(cell->number));
		else
			cell_format(cell, text);
		if (cell->type != CELL_TIME && *column->unit && !text_equal(column->unit, "bytes"))
			buffer_printf(text, " %s", column->unit);
	}
}

void trace_list_draw_details(const struct trace_list *list, struct canvas *canvas)
{
	const size_t cursor = trace_list_cursor(list);
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };

	if (cursor == SIZE_MAX || canvas->height < LINES_FOR_DETAILS ||
	    list->table.style == TABLE_FIELDS)
		return;

	const struct row *row = &list->table.rows.items[cursor];
	struct canvas part =
		canvas_take_bottom(canvas, canvas->height > 2 * LINES_FOR_DETAILS ||
							   list->table.columns.count >= MANY_COLUMNS
						   ? 4
						   : 3);
	const struct canvas rule = canvas_take_top(&part, 1);
	canvas_rule(&rule, 0, NULL);
	if (row->role != ROW_FRAME)
		buffer_append_string(&text, row->name);
	append_values(&list->table, cursor, &text);
	if (row->frame) {
		const struct row_frame *frame = row->frame;

		buffer_printf(&text, "%s%s", text.size ? "; in " : "", frame->function);
		if (frame->file && frame->line)
			buffer_printf(&text, ", %s:%" PRIu32,
				      row->role == ROW_FRAME ? frame->file : path_base(frame->file),
				      frame->line);
		if (frame->object && row->role == ROW_FRAME)
			buffer_printf(&text, ", %s", frame->object);
	}
	notes_wrap(&part, theme_style(STYLE_PLAIN), buffer_string(&text));
}
