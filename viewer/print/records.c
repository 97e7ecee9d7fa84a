#include "config.h"

#include "viewer/print/records.h"

#include <inttypes.h>

#include "collector/base/clock.h"
#include "viewer/views/layout.h"

const char *records_unit(const struct cell *cell)
{
	return cell->type == CELL_TIME	    ? "s"
	       : cell->type == CELL_BYTES   ? "bytes"
	       : cell->type == CELL_PERCENT ? "%"
					    : "";
}

void records_format(const struct cell *cell, struct buffer *out)
{
	struct cell magnitude;

	if (cell->type == CELL_CHANGE || cell->type == CELL_TIME_CHANGE) {
		buffer_append_string(out, cell->change < 0 ? "-" : "");
		magnitude = cell_magnitude(cell);
		cell = &magnitude;
	}
	if (cell->type == CELL_TIME)
		buffer_printf(out, "%" PRIu64 ".%09" PRIu64, cell->number / NS_PER_SECOND,
			      cell->number % NS_PER_SECOND);
	else if (cell->type == CELL_PERCENT || cell->type == CELL_RATIO || cell->type == CELL_REAL)
		buffer_printf(out, "%.6f", cell->real);
	else
		cell_format(cell, out);
}

static void add_column(struct table *records, const char *key, const char *heading)
{
	vector_push(&records->columns,
		    (struct column){ .key = key, .heading = heading, .unit = "" });
}

static void add_fields(const struct table *table, struct table *records)
{
	const char *section = "";

	add_column(records, "section", "Section");
	add_column(records, "name", "Name");
	add_column(records, "value", "Value");
	add_column(records, "unit", "Unit");
	for (size_t i = 1; i < table->columns.count; i++)
		add_column(records, table->columns.items[i].key,
			   table->columns.items[i].heading ?: "");
	for (size_t i = 0; i < table->rows.count; i++) {
		const struct row *row = &table->rows.items[i];
		const struct cell *value = table_cells(table, i);
		struct cell *cells = table_add_row(records, *row);

		if (row->opens_section)
			section = row->name;
		cells[0] = cell_of_text(section);
		cells[1] = cell_of_text(row->name);
		cells[2] = *value;
		cells[3] = cell_of_text(records_unit(value));
		for (size_t j = 1; j < table->columns.count; j++)
			cells[3 + j] = value[j];
	}
}

static void add_measured_columns(const struct table *table, struct table *records)
{
	const char *heading = "";

	vector_for_each (column, &table->columns) {
		const char *side = table_side(table, column - table->columns.items);

		heading = column->heading ?: heading;
		vector_push(&records->columns, *column);
		vector_last(&records->columns).heading =
			side ? table_text(records, "%s: %s", side, heading) : heading;
	}
}

static void add_rows(const struct table *table, struct table *records)
{
	static const char *const roles[] = {
		[ROW_PLAIN] = "",
		[ROW_CALLER] = "caller",
		[ROW_CENTRE] = "self",
		[ROW_CALLEE] = "callee",
	};
	bool has_panels = false;
	uint64_t panel = 0;

	vector_for_each (row, &table->rows)
		has_panels |= row->role == ROW_CENTRE;
	add_measured_columns(table, records);
	if (table->style != TABLE_LIST)
		add_column(records, "name", "Name");
	if (table->style == TABLE_TREE)
		add_column(records, "depth", "Depth");
	if (has_panels) {
		add_column(records, "panel", "Panel");
		add_column(records, "role", "Role");
	}
	for (size_t i = 0; i < table->rows.count; i++) {
		const struct row *row = &table->rows.items[i];
		struct cell *cells = table_add_row(records, *row);

		for (size_t j = 0; j < table->columns.count; j++)
			*cells++ = table_cells(table, i)[j];
		if (table->style != TABLE_LIST)
			*cells++ = cell_of_text(row->name);
		if (table->style == TABLE_TREE)
			*cells++ = cell_of_unit(UNIT_NUMBER, row->depth);
		panel += !i || row->opens_section;
		if (has_panels) {
			cells[0] = cell_of_unit(UNIT_NUMBER, panel);
			cells[1] =
				cell_of_text(row->role < ARRAY_SIZE(roles) ? roles[row->role] : "");
		}
	}
}

static struct cell text_or_blank(const char *text)
{
	return text ? cell_of_text(text) : (struct cell){ .type = CELL_BLANK };
}

static const char *stack_role(const struct row *row)
{
	if (row->role != ROW_FRAME)
		return row->role == ROW_ENTRY ? "entry" : "caption";
	return row->frame->is_inlined ? "inlined" : "frame";
}

/* Only an entry has values, so a column adds up. */
static void add_stacks(const struct table *table, struct table *records)
{
	static const char *const columns[][2] = {
		{ "name", "Name" },	     { "entry", "Entry" }, { "role", "Role" },
		{ "function", "Function" },  { "file", "File" },   { "line", "Line" },
		{ "object", "Load Object" },
	};
	uint64_t entry = 0;

	add_measured_columns(table, records);
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		add_column(records, columns[i][0], columns[i][1]);
	for (size_t i = 0; i < table->rows.count; i++) {
		const struct row *row = &table->rows.items[i];
		const struct row_frame *frame = row->frame ?: &(const struct row_frame){ 0 };
		struct cell *cells = table_add_row(records, *row);

		for (size_t j = 0; j < table->columns.count; j++)
			*cells++ = table_cells(table, i)[j];
		entry += row->role == ROW_ENTRY;
		cells[0] = cell_of_text(row->name);
		cells[1] = cell_of_unit(UNIT_NUMBER, entry);
		cells[2] = cell_of_text(stack_role(row));
		cells[3] = text_or_blank(frame->function);
		cells[4] = text_or_blank(frame->file);
		if (frame->line)
			cells[5] = cell_of_unit(UNIT_NUMBER, frame->line);
		cells[6] = text_or_blank(frame->object);
	}
}

struct table records_of(const struct table *table)
{
	struct table records = { .style = TABLE_LIST,
				 .title = table->title,
				 .omitted = table->omitted };

	if (table->style == TABLE_STACKS)
		add_stacks(table, &records);
	else
		(table->style == TABLE_FIELDS ? add_fields : add_rows)(table, &records);
	return records;
}
