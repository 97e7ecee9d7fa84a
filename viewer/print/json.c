/* A report as one JSON object. */
#include "config.h"

#include "viewer/print/modes.h"
#include "viewer/print/records.h"
#include "viewer/reader/progress.h"
#include "viewer/views/compared.h"
#include "viewer/views/quality.h"

/* Text in a table is valid UTF-8 already. */
static void print_string(FILE *out, const char *before, const char *text)
{
	fputs(before, out);
	if (!text) {
		fputs("null", out);
		return;
	}
	fputc('"', out);
	for (; *text; text++) {
		if (*text == '"' || *text == '\\')
			fprintf(out, "\\%c", *text);
		else if ((unsigned char)*text < ' ')
			fprintf(out, "\\u%04x", *text);
		else
			fputc(*text, out);
	}
	fputc('"', out);
}

static void print_member(FILE *out, const char *before, const char *key, struct cell cell)
{
	AUTO_DEINIT(buffer_deinit) struct buffer number = { 0 };

	print_string(out, before, key);
	if (cell.type == CELL_TEXT || cell.type == CELL_BLANK) {
		print_string(out, ":", cell.type == CELL_TEXT ? cell.text : NULL);
		return;
	}
	records_format(&cell, &number);
	fprintf(out, ":%s", buffer_string(&number));
}

static void print_quality(FILE *out, const struct model *model)
{
	static const struct {
		const char *key;
		size_t item;
		enum unit unit;
	} items[] = {
		{ "samples", QUALITY_SAMPLES, UNIT_NUMBER },
		{ "lost", QUALITY_LOST, UNIT_NUMBER },
		{ "truncated", QUALITY_TRUNCATED, UNIT_NUMBER },
		{ "dropped", QUALITY_DROPPED, UNIT_NUMBER },
		{ "kernel_cpu", QUALITY_KERNEL_CPU, UNIT_NANOSECONDS },
		{ "sampled_cpu", QUALITY_SAMPLED_CPU, UNIT_NANOSECONDS },
	};
	AUTO_DEINIT(quality_deinit) struct quality quality = quality_of(model->session);
	AUTO_FREE char *note = quality_waiting_note(model);

	print_string(out, ",\"quality\":{\"source\":", quality.source);
	print_string(out, ",\"summary\":", quality.accuracy);
	print_string(out, ",\"alert\":", *quality.alert ? quality.alert : NULL);
	print_string(out, ",\"note\":", note);
	for (size_t i = 0; i < ARRAY_SIZE(items); i++) {
		uint64_t sum = 0;

		vector_for_each (experiment, &model->session->experiments)
			sum += (*experiment)->quality[items[i].item];
		print_member(out, ",", items[i].key, cell_of_unit(items[i].unit, sum));
	}
	fputc('}', out);
}

void json_print(FILE *out, const struct table *table, const char *report, const struct model *model)
{
	AUTO_DEINIT(table_deinit) struct table records = records_of(table);
	const struct column *columns = records.columns.items;
	size_t row = 0;

	print_string(out, "{\"report\":", report);
	print_string(out, ",\"title\":", records.title);
	fputs(",\"columns\":[", out);
	for (size_t i = 0; i < records.columns.count; i++) {
		print_string(out, i ? ",{\"key\":" : "{\"key\":", columns[i].key);
		print_string(out, ",\"heading\":", columns[i].heading);
		print_string(out, ",\"unit\":", columns[i].unit);
		fputc('}', out);
	}
	fputs("],\"rows\":[", out);
	for (; row < records.rows.count && !progress_is_cancelled(); row++) {
		fputs(row ? ",{" : "{", out);
		for (size_t i = 0; i < records.columns.count; i++)
			print_member(out, i ? "," : "", columns[i].key,
				     table_cells(&records, row)[i]);
		fputc('}', out);
	}
	fprintf(out, "],\"omitted\":%zu", records.omitted + records.rows.count - row);
	for (size_t i = 0; i < table->notes.count; i++)
		print_string(out, i ? "," : ",\"notes\":[", table->notes.items[i]);
	const bool is_summed = model && compared_is_summed(model, table);
	if (is_summed)
		print_string(out, table->notes.count ? "," : ",\"notes\":[", SUMMED_NOTE);
	fputs(table->notes.count || is_summed ? "]" : "", out);
	if (model)
		print_quality(out, model);
	fputs("}\n", out);
}
