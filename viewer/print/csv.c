/* CSV with exact numbers, and er_print's delimited form with those of the text report. */
#include "config.h"

#include "viewer/print/modes.h"
#include "viewer/print/records.h"
#include "viewer/reader/progress.h"
#include "viewer/views/layout.h"

static void print_quoted(FILE *out, const char *text, bool is_number)
{
	const char first = text[strspn(text, " ")];

	fputc('"', out);
	/* A spreadsheet would run it as a formula, quoted or not. */
	if (!is_number && first && strchr("=+-@", first))
		fputc('\'', out);
	for (; *text; text++) {
		if (*text == '"')
			fputc('"', out);
		fputc(*text, out);
	}
	fputc('"', out);
}

static void print_cell(FILE *out, const struct cell *cell, bool is_exact, struct buffer *text)
{
	text->size = 0;
	(is_exact ? records_format : cell_format)(cell, text);
	while (cell->type != CELL_TEXT && text->size && text->data[text->size - 1] == ' ')
		text->size--;
	if (is_exact && cell->type != CELL_TEXT)
		fputs(buffer_string(text), out);
	else
		print_quoted(out, buffer_string(text), cell->type != CELL_TEXT);
}

static void print_records(FILE *out, const struct table *table, char delimiter, bool is_exact)
{
	AUTO_DEINIT(table_deinit) struct table records = records_of(table);
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };
	const size_t count = records.columns.count;

	for (size_t i = 0; i < count; i++) {
		const struct column *column = &records.columns.items[i];
		AUTO_FREE char *heading = xasprintf("%s%s%s", column->heading,
						    *column->unit ? " " : "", column->unit);

		print_quoted(out, is_exact ? column->key : heading, false);
		fputc(i + 1 < count ? delimiter : '\n', out);
	}
	for (size_t row = 0; row < records.rows.count && !progress_is_cancelled(); row++) {
		for (size_t i = 0; i < count; i++) {
			print_cell(out, &table_cells(&records, row)[i], is_exact, &text);
			fputc(i + 1 < count ? delimiter : '\n', out);
		}
	}
}

void csv_print(FILE *out, const struct table *table)
{
	print_records(out, table, ',', true);
}

void delimited_print(FILE *out, const struct table *table, char delimiter)
{
	print_records(out, table, delimiter, false);
}
