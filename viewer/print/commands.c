#include "config.h"

#include "viewer/print/commands.h"

#include <strings.h>

#include "collector/base/text.h"
#include "viewer/print/text.h"

enum {
	TOP_FUNCTIONS = 20
};

static struct error *run_report(struct printer *printer, const struct command *command,
				const char *argument)
{
	const size_t experiments = printer->model->session->experiments.count;
	AUTO_DEINIT(table_deinit) struct table table = { 0 };
	uint64_t id = 0;

	if (argument && strcasecmp(argument, "all") != 0 &&
	    (!text_to_unsigned(argument, experiments, &id) || !id))
		return error_new("%s: there is no experiment %s; give 'all' or an id from 1 to %zu",
				 command->name, argument, experiments);
	const struct view_request request = { .limit = printer->limit, .experiment = id };
	struct error *err = view_build(command->view, printer->model, &request, &table);
	if (err)
		return err;
	if (printer->reports++)
		fputc('\n', printer->out);
	text_print_table(printer->out, &table);
	text_print_quality(printer->out, printer->model->session);
	return NULL;
}

struct error *command_top_functions(struct printer *printer)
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
	text_print_quality(printer->out, printer->model->session);
	return NULL;
}

static struct error *run_limit(struct printer *printer, const struct command *command,
			       const char *argument)
{
	uint64_t limit;

	if (!argument && printer->limit)
		fprintf(printer->out, "Print limit is %zu\n", printer->limit);
	else if (!argument)
		fputs("There is no print limit\n", printer->out);
	else if (text_to_unsigned(argument, SIZE_MAX, &limit))
		printer->limit = limit;
	else
		return error_new("%s: '%s' is not a number of entries; 0 lifts the limit",
				 command->name, argument);
	return NULL;
}

static struct error *run_version(struct printer *printer, const struct command *command UNUSED,
				 const char *argument UNUSED)
{
	fprintf(printer->out, "dwell print %s\n", PACKAGE_VERSION);
	return NULL;
}

static struct error *run_help(struct printer *printer, const struct command *command,
			      const char *argument);

static const struct command commands[] = {
	{ "functions", "the time in and beneath each function", .view = &functions_view,
	  .run = run_report },
	{ "callers-callees", "for each function, who calls it and what it calls",
	  .view = &callers_view, .run = run_report },
	{ "calltree", "the tree of calls from <Total> down", .view = &calltree_view,
	  .run = run_report },
	{ "header", "what was run, how it was recorded, and any warnings", ARGUMENT_EXPERIMENT,
	  .view = &header_view, .run = run_report },
	{ "sample_list", "the number of samples in each experiment", .view = &sample_list_view,
	  .run = run_report },
	{ "sample_detail", "the label and resource usage of each sample", ARGUMENT_EXPERIMENT,
	  .view = &sample_detail_view, .run = run_report },
	{ "limit", "at most N entries in later reports; 0 for all", ARGUMENT_COUNT,
	  .run = run_limit },
	{ "version", "Dwell's version; also -V", .run = run_version, .needs_no_experiment = true },
	{ "help", "this text", .run = run_help, .needs_no_experiment = true },
};

static struct error *run_help(struct printer *printer, const struct command *command UNUSED,
			      const char *argument UNUSED)
{
	static const char *const synopses[] = {
		[ARGUMENT_NONE] = "",
		[ARGUMENT_COUNT] = " [N]",
		[ARGUMENT_EXPERIMENT] = " [ID|all]",
	};

	fputs("Usage: dwell print [-command [argument]]... [experiment or group...]\n"
	      "Print reports on experiments, summed. With none named, the newest in the current\n"
	      "directory is used. With no command, the top functions are printed.\n\n"
	      "Commands run from left to right, and may be shortened:\n",
	      printer->out);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		AUTO_FREE char *usage =
			xasprintf("%s%s", commands[i].name, synopses[commands[i].argument]);

		fprintf(printer->out, "  -%-23s %s\n", usage, commands[i].summary);
	}
	fputs("\nExamples:\n"
	      "  dwell print\n"
	      "  dwell print -limit 10 -functions -callers-callees test.1.er\n"
	      "  dwell print -header -sample_detail test.1.er\n",
	      printer->out);
	return NULL;
}

struct error *command_find(const char *word, const struct command **ret)
{
	AUTO_DEINIT(buffer_deinit) struct buffer candidates = { 0 };
	size_t matches = 0;

	for (size_t i = 0; *word && i < ARRAY_SIZE(commands); i++) {
		if (strncasecmp(word, commands[i].name, strlen(word)) != 0)
			continue;
		*ret = &commands[i];
		if (!commands[i].name[strlen(word)])
			return NULL;
		buffer_printf(&candidates, "%s-%s", matches++ ? " or " : "", commands[i].name);
	}
	if (!matches)
		return error_new("unknown command -%s; 'dwell print --help' lists them", word);
	if (matches > 1)
		return error_new("-%s is ambiguous: it could be %s", word,
				 buffer_string(&candidates));
	return NULL;
}
