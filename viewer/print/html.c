/* Reports as tables of one page. HTML needs no closing tags for it, so more can be appended. */
#include "config.h"

#include "viewer/print/modes.h"
#include "viewer/print/records.h"
#include "viewer/reader/progress.h"
#include "viewer/views/layout.h"

static void print_element(FILE *out, const char *tag, const char *attributes, const char *text)
{
	fprintf(out, "<%s%s>", tag, attributes);
	for (; *text; text++) {
		if (strchr("<>&\"'", *text))
			fprintf(out, "&#%d;", *text);
		else
			fputc(*text, out);
	}
	fprintf(out, "</%s>", tag);
}

void html_print_head(FILE *out)
{
	fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
	      "<title>Dwell report</title>\n<style>\n"
	      ":root { color-scheme: light dark; font-family: sans-serif }\n"
	      "table { border-collapse: collapse; margin-top: 2em }\n"
	      "caption { text-align: left; font-weight: bold; white-space: pre }\n"
	      "th, td { padding: 0.1em 0.6em; text-align: left }\n"
	      "td { font-family: monospace; white-space: pre }\n"
	      "td.number { text-align: right }\n"
	      "tr.section { border-top: 1px solid gray }\n"
	      "</style>\n",
	      out);
}

static void print_row(FILE *out, const struct table *table, const struct table *records,
		      size_t index)
{
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };
	const struct row *row = &records->rows.items[index];

	fputs(!index || row->opens_section ? "<tr class=\"section\">" : "<tr>", out);
	for (size_t i = 0; i < records->columns.count; i++) {
		const struct cell *cell = &table_cells(records, index)[i];

		text.size = 0;
		if (table->style == TABLE_TREE && i == table->columns.count)
			line_pad(&text, 2 * (size_t)row->depth);
		cell_format(cell, &text);
		print_element(out, "td", cell->type == CELL_TEXT ? "" : " class=\"number\"",
			      buffer_string(&text));
	}
	fputs("</tr>\n", out);
}

void html_print(FILE *out, const struct table *table, const char *footer)
{
	AUTO_DEINIT(table_deinit) struct table records = records_of(table);

	fputs("<table>\n", out);
	if (table->title)
		print_element(out, "caption", "", table->title);
	fputs("<tr>", out);
	vector_for_each (column, &records.columns) {
		AUTO_FREE char *heading = xasprintf("%s%s%s", column->heading,
						    *column->unit ? " " : "", column->unit);

		print_element(out, "th", "", heading);
	}
	fputs("</tr>\n", out);
	for (size_t i = 0; i < records.rows.count && !progress_is_cancelled(); i++)
		print_row(out, table, &records, i);
	fputs("</table>\n", out);
	print_element(out, "pre", "", footer);
	fputc('\n', out);
}
