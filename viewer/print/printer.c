#include "config.h"

#include "viewer/print/printer.h"

#include "collector/base/text.h"
#include "viewer/print/text.h"
#include "viewer/views/quality.h"

enum {
	TOP_FUNCTIONS = 20
};

static void note_waiting(const struct printer *printer)
{
	AUTO_FREE char *note = quality_waiting_note(printer->model);
	AUTO_DEINIT(buffer_deinit) struct buffer paths = { 0 };

	if (!note)
		return;
	vector_for_each (experiment, &printer->model->session->experiments) {
		if ((*experiment)->is_descendant)
			continue;
		buffer_append_byte(&paths, ' ');
		text_append_shell_word(&paths, (*experiment)->path);
	}
	AUTO_FREE char *printable = text_printable(buffer_string(&paths));
	fprintf(printer->out, "\n%s.\nTo see where: dwell print -metrics %s%s\n", note,
		WAITING_METRIC, printable);
}

FILE *printer_begin_report(struct printer *printer)
{
	if (printer->reports++ || printer->has_echoed)
		fputc('\n', printer->out);
	printer->has_echoed = false;
	return printer->out;
}

void printer_echo(struct printer *printer, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	AUTO_FREE char *text = xvasprintf(format, args);
	va_end(args);
	AUTO_FREE char *printable = text_printable(text);
	if (printer->reports && !printer->has_echoed)
		fputc('\n', printer->out);
	printer->has_echoed = true;
	fprintf(printer->out, "%s\n", printable);
}

/* Their keys are metric keywords, such as `e.totalcpu`. */
static bool has_measures(const struct table *table)
{
	return table->style != TABLE_FIELDS && table->columns.count &&
	       strpbrk(table->columns.items[0].key, ".%+");
}

void printer_table(struct printer *printer, const struct table *table)
{
	text_print_table(printer_begin_report(printer), table);
	if (has_measures(table))
		note_waiting(printer);
	text_print_quality(printer->out, printer->model->session);
}

struct error *printer_view(struct printer *printer, const struct view_ops *view,
			   const struct view_request *request)
{
	AUTO_DEINIT(table_deinit) struct table table = { 0 };
	struct error *err = view_build(view, printer->model, request, &table);

	if (!err)
		printer_table(printer, &table);
	return err;
}

struct error *printer_top_functions(struct printer *printer)
{
	const struct view_request request = { .limit = TOP_FUNCTIONS + 1 };
	AUTO_DEINIT(table_deinit) struct table table = { 0 };
	struct error *err = view_build(&functions_view, printer->model, &request, &table);

	if (err)
		return err;
	text_print_table(printer->out, &table);
	if (table.omitted)
		fprintf(printer->out,
			"\n... and %zu more: 'dwell print -functions' lists them all\n",
			table.omitted);
	note_waiting(printer);
	text_print_quality(printer->out, printer->model->session);
	return NULL;
}
