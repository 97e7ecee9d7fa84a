#include "config.h"

#include "viewer/print/printer.h"

#include "collector/base/text.h"
#include "viewer/print/text.h"
#include "viewer/reader/progress.h"
#include "viewer/views/compared.h"
#include "viewer/views/quality.h"

enum {
	TOP_FUNCTIONS = 20
};

static void note_waiting(FILE *out, const struct model *model)
{
	AUTO_FREE char *note = quality_waiting_note(model);
	AUTO_DEINIT(buffer_deinit) struct buffer paths = { 0 };

	if (!note)
		return;
	vector_for_each (experiment, &model->session->experiments) {
		if ((*experiment)->is_descendant)
			continue;
		buffer_append_byte(&paths, ' ');
		text_append_shell_word(&paths, (*experiment)->path);
	}
	AUTO_FREE char *printable = text_printable(buffer_string(&paths));
	fprintf(out, "\n%s.\nTo see where: dwell print -metrics %s%s\n", note, WAITING_METRIC,
		printable);
}

FILE *printer_begin_report(struct printer *printer)
{
	progress_clear();
	if ((printer->is_after_report || printer->has_echoed) && printer->mode != PRINT_JSON)
		fputc('\n', printer->out);
	printer->reports++;
	printer->is_after_report = true;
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
	if (printer->is_quiet || printer->hides_echoes)
		return;
	progress_clear();
	if (printer->mode != PRINT_TEXT || printer->echoes_aside) {
		fprintf(stderr, "%s\n", printable);
		return;
	}
	if (printer->is_after_report && !printer->has_echoed)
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

/* The caller frees it. */
static char *footer_of(const struct printer *printer, const struct table *table)
{
	char *text = NULL;
	size_t size;
	FILE *out = printer->model ? open_memstream(&text, &size) : NULL;

	if (!out)
		return xstrdup("");
	for (size_t i = 0; i < table->notes.count; i++)
		fprintf(out, "%s%s\n", i ? "" : "\n", table->notes.items[i]);
	fputs(compared_note(printer->model, table), out);
	if (has_measures(table))
		note_waiting(out, printer->model);
	text_print_quality(out, printer->model->session);
	fclose(out);
	return text;
}

void printer_table(struct printer *printer, const struct table *table)
{
	AUTO_FREE char *footer = footer_of(printer, table);
	FILE *out = printer_begin_report(printer);

	switch (printer->mode) {
	case PRINT_TEXT:
		text_print_table(out, table);
		fputs(footer, out);
		return;
	case PRINT_JSON:
		json_print(out, table, printer->command, printer->model);
		return;
	case PRINT_HTML:
		if (!printer->has_html_head)
			html_print_head(out);
		printer->has_html_head = true;
		html_print(out, table, footer);
		return;
	case PRINT_CSV:
		csv_print(out, table);
		break;
	case PRINT_DELIMITED:
		delimited_print(out, table, printer->delimiter);
		break;
	}
	/* These forms have no place for it that their readers would skip. */
	fflush(out);
	fputs(footer + (*footer == '\n'), stderr);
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

struct error *printer_top_functions(struct printer *printer, bool with_overview)
{
	const struct view_request request = { .limit = TOP_FUNCTIONS + 1 };
	AUTO_DEINIT(table_deinit) struct table overview = { 0 }, table = { 0 };
	struct error *err =
		view_build(&overview_view, printer->model, &request, &overview)
			?: view_build(&functions_view, printer->model, &request, &table);

	if (err)
		return err;
	if (printer->mode != PRINT_TEXT) {
		printer->command = "overview";
		printer_table(printer, &overview);
		printer->command = "functions";
		printer_table(printer, &table);
		return NULL;
	}
	if (with_overview)
		text_print_table(printer_begin_report(printer), &overview);
	text_print_table(printer_begin_report(printer), &table);
	if (table.omitted)
		fprintf(printer->out,
			"\n... and %zu more: 'dwell print -functions' lists them all\n",
			table.omitted);
	AUTO_FREE char *footer = footer_of(printer, &table);
	fputs(footer, printer->out);
	return NULL;
}

void printer_warn(struct printer *printer, struct error *err)
{
	printer_fail(printer, error_wrap(err, "warning"));
	printer->failures -= err != NULL;
}

void printer_fail(struct printer *printer, struct error *err)
{
	if (!err)
		return;
	progress_clear();
	fflush(printer->out);
	error_report(printer->program, err);
	printer->failures++;
}

struct error *printer_close(struct printer *printer)
{
	AUTO_FREE char *path = TAKE(printer->out_path);
	FILE *out = printer->out;
	const bool has_failed = fflush(out) || ferror(out);

	printer->out = stdout;
	printer->is_after_report = printer->has_echoed = printer->has_html_head = false;
	if (path && (fclose(out) || has_failed))
		return error_from_errno(errno, "cannot write to %s", path);
	return NULL;
}

void printer_close_model(struct printer *printer, bool tells_problems)
{
	fflush(printer->out);
	if (printer->model && tells_problems)
		printer_fail(printer,
			     session_report_problems(printer->model->session, printer->program));
	model_destroy(TAKE(printer->model));
}

struct error *printer_finish(struct printer *printer)
{
	printer_fail(printer, printer_close(printer));
	/* Warnings come last, where a long report does not scroll them away. */
	printer_close_model(printer, printer->reports || !printer->failures);
	workspace_deinit(&printer->workspace);
	places_deinit(&printer->places);
	listing_settings_deinit(&printer->listings);
	return printer->failures ? error_new("%s", "") : NULL;
}
