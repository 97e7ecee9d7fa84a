#include "config.h"

#include "viewer/views/plain_rows.h"

#include "collector/base/clock.h"

void plain_heading(const struct layout *layout, struct buffer *line)
{
	line->size = 0;
	for (size_t i = 0; i < layout->table->columns.count; i++)
		buffer_printf(line, "%s%-*s", i ? " " : "", (int)layout->places[i].width,
			      layout->table->columns.items[i].heading);
}

void plain_rule(const struct layout *layout, struct buffer *line)
{
	line->size = 0;
	for (size_t i = 0; i < layout->table->columns.count; i++) {
		buffer_append_string(line, i ? " " : "");
		for (size_t done = 0; done < layout->places[i].width; done++)
			buffer_append_byte(line, '=');
	}
}

static void append_list_row(const struct layout *layout, const struct cell *cells,
			    struct buffer *line)
{
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };

	for (size_t i = 0; i < layout->table->columns.count; i++) {
		const int width = (int)layout->places[i].width;

		text.size = 0;
		cell_format(&cells[i], &text);
		buffer_printf(line, "%s%*s", i ? " " : "",
			      cells[i].type == CELL_TEXT ? -width : width, buffer_string(&text));
	}
}

void plain_value(const struct cell *cell, struct buffer *line)
{
	if (cell->type == CELL_TIME && !cell->number)
		buffer_append_string(line, "0.000");
	else
		cell_format(cell, line);
	if (cell->type == CELL_TIME || cell->type == CELL_BYTES)
		buffer_append_string(line, cell->type == CELL_TIME ? " s" : " bytes");
}

static void append_field(const struct layout *layout, const struct row *row,
			 const struct cell *cells, struct buffer *line)
{
	if (cells->type == CELL_BLANK) {
		buffer_append_string(line, row->name);
	} else {
		buffer_printf(line, "  %s:%*s ", row->name,
			      (int)(layout->name_width - strlen(row->name)), "");
		plain_value(cells, line);
	}
	if (layout->table->columns.count > 1 && cells[1].type == CELL_PERCENT)
		buffer_printf(line, " (%.2f%%)", cells[1].real);
}

static void append_stack_row(const struct table *table, const struct row *row,
			     const struct cell *cells, struct buffer *line)
{
	buffer_printf(line, "%*s%s", 2 * (int)row->depth, "", row->name);
	for (size_t i = 0; i < table->columns.count; i++) {
		const char *heading = table->columns.items[i].heading;
		const char *gap = !table->cells_per_line      ? ", "
				  : i % table->cells_per_line ? "  "
							      : "\n";

		/* Calls are mostly far shorter than a millisecond. */
		if (cells[i].type == CELL_TIME) {
			buffer_printf(line, "%s%s = %.6f s", gap, heading,
				      seconds_from_ns(cells[i].number));
		} else if (cells[i].type == CELL_PERCENT) {
			buffer_printf(line, " (%.2f%%)", cells[i].real);
		} else if (cells[i].type != CELL_BLANK) {
			buffer_printf(line, "%s%s = ", gap, heading);
			cell_format(&cells[i], line);
		}
	}
	if (row->role == ROW_CAPTION && row->frame)
		buffer_append_byte(line, ':');
}

void plain_row(const struct layout *layout, size_t row, struct buffer *line)
{
	const struct table *table = layout->table;

	line->size = 0;
	if (table->style == TABLE_LIST)
		append_list_row(layout, table_cells(table, row), line);
	else if (table->style == TABLE_FIELDS)
		append_field(layout, &table->rows.items[row], table_cells(table, row), line);
	else
		append_stack_row(table, &table->rows.items[row], table_cells(table, row), line);
}
