#include "config.h"

#include "viewer/views/layout.h"

#include <inttypes.h>
#include <stdio.h>

#include "collector/base/clock.h"

enum {
	GROUP_GAP = 2,
	NAME_GAP = 3,
	NUMBER_SIZE = 48,
};

void line_pad(struct buffer *line, size_t length)
{
	if (line->size >= length)
		return;
	memset(buffer_reserve(line, length - line->size), ' ', length - line->size);
	line->size = length;
}

static const char *text_of(const struct cell *cell, char out[NUMBER_SIZE])
{
	switch (cell->type) {
	case CELL_BLANK:
		return "";
	case CELL_TEXT:
		return cell->text;
	case CELL_TIME: {
		const uint64_t ms = (cell->number / (NS_PER_MS / 2) + 1) / 2;

		snprintf(out, NUMBER_SIZE, "%" PRIu64 ".%03" PRIu64, ms / 1000, ms % 1000);
		return cell->number ? out : "0.   ";
	}
	case CELL_CHANGE:
	case CELL_TIME_CHANGE: {
		const struct cell magnitude = cell_magnitude(cell);
		char digits[NUMBER_SIZE];

		snprintf(out, NUMBER_SIZE, "%c%.40s", cell->change < 0 ? '-' : '+',
			 text_of(&magnitude, digits));
		return cell->change ? out : out + 1;
	}
	case CELL_RATIO:
		snprintf(out, NUMBER_SIZE, "x %.3f", cell->real);
		return out;
	case CELL_REAL:
		snprintf(out, NUMBER_SIZE, "%.2f", cell->real);
		return out;
	case CELL_PERCENT:
		snprintf(out, NUMBER_SIZE, "%.2f", cell->real);
		return cell->real != 0 ? out : "0.  ";
	default:
		snprintf(out, NUMBER_SIZE, "%" PRIu64, cell->number);
		return out;
	}
}

void cell_format(const struct cell *cell, struct buffer *out)
{
	char number[NUMBER_SIZE];

	buffer_append_string(out, text_of(cell, number));
}

static size_t column_width(const struct table *table, size_t column)
{
	size_t width = strlen(table->columns.items[column].unit);
	struct cell largest = {
		.type = CELL_BLANK
	}; /* of the numbers, which mostly have one type */
	char number[NUMBER_SIZE];

	for (size_t row = 0; row < table->rows.count; row++) {
		const struct cell *cell = &table_cells(table, row)[column];

		if (cell->type == CELL_TEXT || cell->type == CELL_RATIO ||
		    cell->type == CELL_REAL || cell->type == CELL_CHANGE ||
		    cell->type == CELL_TIME_CHANGE ||
		    (largest.type != CELL_BLANK && cell->type != largest.type &&
		     cell->type != CELL_PERCENT))
			width = MAX(width, strlen(text_of(cell, number)));
		else if (cell->type == CELL_PERCENT)
			width = MAX(width, strlen("100.00"));
		else if (cell->type != CELL_BLANK && cell->number >= largest.number)
			largest = *cell;
	}
	const size_t longest = strlen(text_of(&largest, number));
	return MAX(width, longest);
}

/* Break @heading into two lines, as narrow as they can be without being under *@width. */
static size_t break_heading(const char *heading, size_t *width)
{
	const size_t length = strlen(heading);

	for (; *width < length; ++*width) {
		const char *blank = memrchr(heading, ' ', *width + 1);

		if (blank && strlen(blank + 1) <= *width)
			return (size_t)(blank - heading);
	}
	return length;
}

static void place_groups(struct layout *layout)
{
	const struct table *table = layout->table;
	const struct column *columns = table->columns.items;

	for (size_t first = 0, next, start = 0; first < table->columns.count; first = next) {
		size_t width = 0;

		for (next = first;
		     next < table->columns.count && (next == first || !columns[next].heading);
		     next++) {
			layout->places[next].start = start + width + (next > first);
			layout->places[next].width = column_width(table, next);
			width += layout->places[next].width + (next > first);
		}
		if (table_side(table, first))
			width = MAX(width, strlen(table_side(table, first)));
		layout->places[first].first_line = break_heading(columns[first].heading, &width);
		layout->name_start = start + width + NAME_GAP;
		start += width + GROUP_GAP;
	}
}

struct layout layout_of(const struct table *table)
{
	struct layout layout = { table, xcalloc(table->columns.count, sizeof(*layout.places)), 1,
				 0 };

	if (table->style == TABLE_LIST) {
		for (size_t i = 0; i < table->columns.count; i++)
			layout.places[i].width = MAX(column_width(table, i),
						     strlen(table->columns.items[i].heading));
	} else if (table->style == TABLE_FIELDS) {
		for (size_t i = 0; i < table->rows.count; i++)
			if (table_cells(table, i)->type != CELL_BLANK)
				layout.name_width =
					MAX(layout.name_width, strlen(table->rows.items[i].name));
	} else if (table->style != TABLE_STACKS) {
		place_groups(&layout);
	}
	return layout;
}

void layout_deinit(struct layout *layout)
{
	free(TAKE(layout->places));
}

static void append_right(struct buffer *line, const struct column_place *place, const char *text)
{
	line_pad(line, place->start + place->width - MIN(strlen(text), place->width));
	buffer_append_string(line, text);
}

void layout_heading(const struct layout *layout, size_t index, struct buffer *line)
{
	line->size = 0;
	for (size_t i = 0; i < layout->table->columns.count; i++) {
		const struct column *column = &layout->table->columns.items[i];
		const struct column_place *place = &layout->places[i];

		if (index == HEADING_LINES - 1) {
			append_right(line, place, column->unit);
		} else if (column->heading) {
			const char *rest = column->heading + place->first_line;

			line_pad(line, place->start);
			if (index == 0)
				buffer_append(line, column->heading, place->first_line);
			else if (*rest)
				buffer_append_string(line, rest + 1);
		}
	}
	if (index == 0) {
		line_pad(line, layout->name_start);
		buffer_append_string(line, "Name");
	}
	while (line->size && line->data[line->size - 1] == ' ')
		line->size--;
}

void layout_sides(const struct layout *layout, struct buffer *line)
{
	line->size = 0;
	for (size_t i = 0; i < layout->table->columns.count; i++) {
		if (layout->table->columns.items[i].heading && table_side(layout->table, i)) {
			line_pad(line, layout->places[i].start);
			buffer_append_string(line, table_side(layout->table, i));
		}
	}
}

void layout_cells(const struct layout *layout, size_t row, struct buffer *line)
{
	const struct table *table = layout->table;
	char number[NUMBER_SIZE];

	line->size = 0;
	for (size_t i = 0; i < table->columns.count; i++)
		append_right(line, &layout->places[i],
			     text_of(&table_cells(table, row)[i], number));
	line_pad(line, layout->name_start - 1);
	buffer_append_byte(line, table->rows.items[row].role == ROW_CENTRE ? '*' : ' ');
}
