#include "config.h"

#include "viewer/views/table.h"

#include "collector/base/text.h"

void table_deinit(struct table *table)
{
	vector_for_each (text, &table->strings)
		free(*text);
	vector_deinit(&table->strings);
	map_for_each (frame, &table->frames)
		free(frame->pointer);
	map_deinit(&table->frames);
	vector_deinit(&table->notes);
	vector_deinit(&table->columns);
	vector_deinit(&table->sides);
	vector_deinit(&table->rows);
	vector_deinit(&table->cells);
	*table = (struct table){ 0 };
}

const char *table_text(struct table *table, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	AUTO_FREE char *text = xvasprintf(format, args);
	va_end(args);
	vector_push(&table->strings, text_printable(text));
	return vector_last(&table->strings);
}

void table_add_columns(struct table *table, const struct column *columns, size_t count)
{
	for (size_t i = 0; i < count; i++)
		vector_push(&table->columns, columns[i]);
}

struct cell *table_add_row(struct table *table, struct row row)
{
	const size_t first = table->cells.count;

	vector_push(&table->rows, row);
	vector_reserve(&table->cells, 1);
	vector_extend(&table->cells, first + table->columns.count);
	return &table->cells.items[first];
}

void table_add_field(struct table *table, const char *name, struct cell value)
{
	if (!table->columns.count)
		vector_push(&table->columns, (struct column){ "value", "Value", "", false });
	*table_add_row(table, (struct row){ .name = name }) = value;
}

void table_add_section(struct table *table, const char *heading)
{
	table_add_field(table, heading, (struct cell){ .type = CELL_BLANK });
	vector_last(&table->rows).opens_section = true;
}

struct cell cell_magnitude(const struct cell *change)
{
	return (struct cell){ .type = change->type == CELL_TIME_CHANGE ? CELL_TIME : CELL_COUNT,
			      .number = change->change < 0 ? -change->number : change->number };
}

struct cell cell_of_unit(enum unit unit, uint64_t value)
{
	const enum cell_type type = unit == UNIT_NANOSECONDS ? CELL_TIME
				    : unit == UNIT_BYTES     ? CELL_BYTES
							     : CELL_COUNT;

	return (struct cell){ .type = type, .number = value };
}
