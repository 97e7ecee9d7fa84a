#include "config.h"

#include "viewer/print/text.h"

#include "viewer/reader/progress.h"
#include "viewer/views/plain_rows.h"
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

static void print_plain_rows(FILE *out, const struct table *table)
{
	AUTO_DEINIT(layout_deinit) struct layout layout = layout_of(table);
	AUTO_DEINIT(buffer_deinit) struct buffer line = { 0 };
	const bool is_list = table->style == TABLE_LIST;

	if (is_list && table->columns.count) {
		plain_heading(&layout, &line);
		fprintf(out, "%s\n", buffer_string(&line));
		plain_rule(&layout, &line);
		fprintf(out, "%s\n", buffer_string(&line));
	}
	for (size_t i = 0; i < table->rows.count && !ferror(out) && !progress_is_cancelled(); i++) {
		plain_row(&layout, i, &line);
		fprintf(out, "%s%s\n",
			i && !is_list && table->rows.items[i].opens_section ? "\n" : "",
			buffer_string(&line));
	}
	if (table->style == TABLE_STACKS && table->omitted)
		fprintf(out, "\n... and %zu more beyond the limit\n", table->omitted);
}

void text_print_table(FILE *out, const struct table *table)
{
	static void (*const printers[])(FILE *, const struct table *) = {
		[TABLE_METRICS] = print_metrics,   [TABLE_TREE] = print_metrics,
		[TABLE_PANEL] = print_panel,	   [TABLE_LIST] = print_plain_rows,
		[TABLE_FIELDS] = print_plain_rows, [TABLE_STACKS] = print_plain_rows,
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
