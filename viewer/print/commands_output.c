/* Where reports go, and in what form. */
#include "config.h"

#include <strings.h>

#include "collector/base/text.h"
#include "viewer/print/commands.h"
#include "viewer/reader/overwrite.h"

static struct error *run_limit(struct printer *printer, const struct call *call)
{
	const char *word = call->words[0];
	uint64_t limit;

	if (!word && printer->limit)
		printer_echo(printer, "Print limit is %zu", printer->limit);
	else if (!word)
		printer_echo(printer, "There is no print limit");
	else if (text_to_unsigned(word, SIZE_MAX, &limit))
		printer->limit = limit;
	else
		return error_new("'%s' is not a number of entries; 0 lifts the limit", word);
	return NULL;
}

static struct error *redirect(struct printer *printer, const char *path, bool appends)
{
	FILE *out = text_equal(path, "-") ? stdout : text_equal(path, "--") ? stderr : NULL;
	const bool is_file = !out;
	struct error *err =
		is_file ? overwrite_check(path, &printer->model->session->experiments) : NULL;

	if (err)
		return err;
	if (is_file && !(out = fopen(path, appends ? "ae" : "we")))
		return error_from_errno(errno, "cannot write to %s", path);
	err = printer_close(printer);
	printer->out = out;
	printer->out_path = is_file ? xstrdup(path) : NULL;
	printer->is_after_report = printer->has_html_head = is_file && appends && ftell(out) > 0;
	return err;
}

static struct error *run_outfile(struct printer *printer, const struct call *call)
{
	return redirect(printer, call->words[0], false);
}

static struct error *run_appendfile(struct printer *printer, const struct call *call)
{
	return redirect(printer, call->words[0], true);
}

static const char *const mode_names[] = {
	[PRINT_TEXT] = "text",
	[PRINT_HTML] = "html",
	[PRINT_CSV] = "csv",
	[PRINT_JSON] = "json",
};

static void show_printmode(struct printer *printer)
{
	if (printer->mode == PRINT_DELIMITED)
		printer_echo(printer, "Print mode: '%c' between fields", printer->delimiter);
	else
		printer_echo(printer, "Print mode: %s", mode_names[printer->mode]);
}

static struct error *run_printmode(struct printer *printer, const struct call *call)
{
	const char *word = text_equal(call->words[0], "\\t") ? "\t" : call->words[0];

	for (size_t i = 0; i < ARRAY_SIZE(mode_names); i++) {
		if (mode_names[i] && strcasecmp(word, mode_names[i]) == 0) {
			printer->mode = i;
			return NULL;
		}
	}
	if (strlen(word) != 1 || strchr("\"\r\n", *word))
		return error_new("'%s' is not a mode; give text, html, csv, json, or one character "
				 "to put between fields",
				 word);
	printer->mode = PRINT_DELIMITED;
	printer->delimiter = *word;
	return NULL;
}

static const struct command commands[] = {
	{ "limit", "[N]", "at most N entries in later reports; 0 for all", ARGUMENT_COUNT,
	  .run = run_limit },
	{ "printmode", "MODE", "text, html, csv, json, or a character between fields",
	  ARGUMENT_WORD, .is_default = true, .run = run_printmode, .show = show_printmode },
	{ "outfile", "FILE", "later output to FILE; - is standard output, -- standard error",
	  ARGUMENT_WORD, .run = run_outfile },
	{ "appendfile", "FILE", "later output to the end of FILE", ARGUMENT_WORD,
	  .run = run_appendfile },
};

const struct command_topic output_topic = COMMAND_TOPIC("Output", commands);
