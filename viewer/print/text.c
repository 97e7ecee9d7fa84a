#include "config.h"

#include "viewer/print/text.h"

#include "collector/base/clock.h"
#include "viewer/reader/progress.h"
#include "viewer/views/layout.h"
#include "viewer/views/quality.h"

static void print_headings(FILE *out, const struct layout *layout, struct buffer *line)
{
	layout_sides(layout, line);
	if (line->size)
		fprintf(out, "%s\n", buffer_string(line));
	for (size_t i = 0; i < HEADING_LINES; i++) {
		layout_heading(layout, i, line);
		if (line->size)
			fprintf(out, "%s\n", buffer_string(line));
	}
}

static void print_metrics(FILE *out, const struct table *table)
{
	AUTO_DEINIT(layout_deinit) struct layout layout = layout_of(table);
	AUTO_DEINIT(buffer_deinit) struct buffer line = { 0 }, branches = { 0 };
	VECTOR(size_t) indents = { 0 }; /* by depth: how much of `branches` comes first */

	for (size_t i = 0; i < table->rows.count && !ferror(out) && !progress_is_cancelled(); i++) {
		const struct row *row = &table->rows.items[i];

		if (i && row->opens_section)
			fputc('\n', out);
		if (!i || row->opens_section)
			print_headings(out, &layout, &line);
		layout_cells(&layout, i, &line);
		if (table->style == TABLE_TREE) {
			vector_reserve(&indents, (size_t)row->depth + 2);
			branches.size = row->depth ? indents.items[row->depth] : 0;
			buffer_append(&line, branches.data, branches.size);
			buffer_append_string(&line, "+-");
			buffer_append_string(&branches, row->has_sibling ? "|  " : "  ");
			indents.items[row->depth + 1] = branches.size;
		}
		fprintf(out, "%s%s\n", buffer_string(&line), row->name);
	}
	vector_deinit(&indents);
}

static void print_panel(FILE *out, const struct table *table)
{
	static const char *const parts[] = {
		[ROW_CALLER] = "Callers",
		[ROW_CENTRE] = "Stack Fragment",
		[ROW_CALLEE] = "Callees",
	};
	AUTO_DEINIT(layout_deinit) struct layout layout = layout_of(table);
	AUTO_DEINIT(buffer_deinit) struct buffer line = { 0 };
	size_t row = 0;

	print_headings(out, &layout, &line);
	for (enum row_role role = ROW_CALLER; role <= ROW_CALLEE; role++) {
		if (role != ROW_CALLER)
			fputc('\n', out);
		for (size_t i = 1; i < layout.name_start; i++)
			fputc('=', out);
		fprintf(out, " %s\n", parts[role]);
		for (; row < table->rows.count && table->rows.items[row].role == role; row++) {
			layout_cells(&layout, row, &line);
			line.data[line.size - 1] = ' '; /* the rule marks the centre, not a star */
			fprintf(out, "%s%s\n", buffer_string(&line), table->rows.items[row].name);
		}
	}
}

static const char *format(const struct cell *cell, struct buffer *scratch)
{
	scratch->size = 0;
	cell_format(cell, scratch);
	return buffer_string(scratch);
}

static void print_list(FILE *out, const struct table *table)
{
	const size_t count = table->columns.count;
	AUTO_DEINIT(layout_deinit) struct layout layout = layout_of(table);
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 }, rule = { 0 };

	for (size_t i = 0; i < count; i++) {
		const char *heading = table->columns.items[i].heading;
		const size_t width = MAX(layout.places[i].width, strlen(heading));
		const char end = i + 1 < count ? ' ' : '\n';

		layout.places[i].width = width;
		fprintf(out, "%-*s%c", (int)width, heading, end);
		for (size_t done = 0; done < width; done++)
			buffer_append_byte(&rule, '=');
		buffer_append_byte(&rule, end);
	}
	fputs(buffer_string(&rule), out);
	for (size_t row = 0; row < table->rows.count; row++) {
		for (size_t i = 0; i < count; i++) {
			const struct cell *cell = &table_cells(table, row)[i];
			const int width = (int)layout.places[i].width;

			fprintf(out, "%*s%c", cell->type == CELL_TEXT ? -width : width,
				format(cell, &text), i + 1 < count ? ' ' : '\n');
		}
	}
}

static const char *format_with_unit(const struct cell *cell, struct buffer *scratch)
{
	if (cell->type == CELL_TIME && !cell->number)
		return "0.000 s";
	format(cell, scratch);
	if (cell->type == CELL_TIME || cell->type == CELL_BYTES)
		buffer_append_string(scratch, cell->type == CELL_TIME ? " s" : " bytes");
	return buffer_string(scratch);
}

static void print_fields(FILE *out, const struct table *table)
{
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };
	size_t width = 0;

	for (size_t i = 0; i < table->rows.count; i++)
		if (table_cells(table, i)->type != CELL_BLANK)
			width = MAX(width, strlen(table->rows.items[i].name));
	for (size_t i = 0; i < table->rows.count; i++) {
		const struct row *row = &table->rows.items[i];
		const struct cell *cell = table_cells(table, i);

		if (i && row->opens_section)
			fputc('\n', out);
		if (cell->type == CELL_BLANK)
			fputs(row->name, out);
		else
			fprintf(out, "  %s:%*s %s", row->name, (int)(width - strlen(row->name)), "",
				format_with_unit(cell, &text));
		if (table->columns.count > 1 && cell[1].type == CELL_PERCENT)
			fprintf(out, " (%.2f%%)", cell[1].real);
		fputc('\n', out);
	}
}

static void print_values(FILE *out, const struct table *table, const struct cell *cells,
			 struct buffer *text)
{
	for (size_t i = 0; i < table->columns.count; i++) {
		const char *heading = table->columns.items[i].heading;
		const char *gap = !table->cells_per_line      ? ", "
				  : i % table->cells_per_line ? "  "
							      : "\n";

		/* Calls are mostly far shorter than a millisecond. */
		if (cells[i].type == CELL_TIME)
			fprintf(out, "%s%s = %.6f s", gap, heading,
				seconds_from_ns(cells[i].number));
		else if (cells[i].type == CELL_PERCENT)
			fprintf(out, " (%.2f%%)", cells[i].real);
		else if (cells[i].type != CELL_BLANK)
			fprintf(out, "%s%s = %s", gap, heading, format(&cells[i], text));
	}
}

static void print_stacks(FILE *out, const struct table *table)
{
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };

	for (size_t i = 0; i < table->rows.count && !ferror(out) && !progress_is_cancelled(); i++) {
		const struct row *row = &table->rows.items[i];

		fprintf(out, "%s%*s%s", i && row->opens_section ? "\n" : "", 2 * (int)row->depth,
			"", row->name);
		print_values(out, table, table_cells(table, i), &text);
		fputs(row->role == ROW_CAPTION && row->frame ? ":\n" : "\n", out);
	}
	if (table->omitted)
		fprintf(out, "\n... and %zu more beyond the limit\n", table->omitted);
}

void text_print_table(FILE *out, const struct table *table)
{
	static void (*const printers[])(FILE *, const struct table *) = {
		[TABLE_METRICS] = print_metrics, [TABLE_TREE] = print_metrics,
		[TABLE_PANEL] = print_panel,	 [TABLE_LIST] = print_list,
		[TABLE_FIELDS] = print_fields,	 [TABLE_STACKS] = print_stacks,
	};

	if (table->title)
		fprintf(out, "%s\n\n", table->title);
	printers[table->style](out, table);
}

void text_print_quality(FILE *out, const struct session *session)
{
	AUTO_DEINIT(quality_deinit) struct quality quality = quality_of(session);

	fprintf(out, "\nData from %s%s%s\nQuality: %s\n", quality.source,
		*quality.alert ? "; " : "", quality.alert, quality.accuracy);
}
