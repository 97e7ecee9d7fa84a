#include "config.h"

#include "viewer/print/commands.h"

#include <strings.h>

#include "collector/base/text.h"
#include "viewer/print/text.h"
#include "viewer/views/measures.h"
#include "viewer/views/metric_spec.h"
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
	if (printer->reports++ || printer->has_echoed)
		fputc('\n', printer->out);
	printer->has_echoed = false;
	text_print_table(printer->out, &table);
	if (command->view->needs_profile && command->view != &metrics_view)
		note_waiting(printer);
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
	note_waiting(printer);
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

static struct error *run_inlines(struct printer *printer, const struct command *command,
				 const char *argument)
{
	if (!argument || (strcasecmp(argument, "on") != 0 && strcasecmp(argument, "off") != 0))
		return error_new("%s: give 'on' or 'off'", command->name);
	model_fold_inlines(printer->model, strcasecmp(argument, "off") == 0);
	return NULL;
}

static struct error *run_name(struct printer *printer, const struct command *command,
			      const char *argument)
{
	struct naming naming = { 0 };
	struct error *err =
		argument ? naming_parse(argument, &naming) : error_new("give " NAMING_SYNOPSIS);

	if (!err)
		model_set_naming(printer->model, naming);
	return error_wrap(err, "%s", command->name);
}

static void echo_metrics(struct printer *printer, bool with_columns)
{
	AUTO_DEINIT(buffer_deinit) struct buffer columns = { 0 }, sort = { 0 };
	AUTO_DEINIT(table_deinit) struct table texts = { 0 };

	metric_spec_of_columns(printer->model, &columns);
	metric_spec_of_sort(printer->model, &sort);
	if (printer->reports && !printer->has_echoed)
		fputc('\n', printer->out);
	printer->has_echoed = true;
	if (with_columns)
		fprintf(printer->out, "Current metrics: %s\n",
			table_text(&texts, "%s", buffer_string(&columns)));
	const char *title = measures_sort_title(printer->model, false, &texts);
	fprintf(printer->out, "Current Sort Metric: %s ( %s )\n", title,
		table_text(&texts, "%s", buffer_string(&sort)));
}

static struct error *run_metrics(struct printer *printer, const struct command *command,
				 const char *argument)
{
	struct error *err = argument ? metric_spec_set_columns(printer->model, argument) : NULL;

	if (!err)
		echo_metrics(printer, true);
	return error_wrap(err, "%s", command->name);
}

static struct error *run_sort(struct printer *printer, const struct command *command,
			      const char *argument)
{
	struct error *err = argument ? metric_spec_set_sort(printer->model, argument)
				     : error_new("give a metric, such as i.totalcpu, or name");

	if (!err)
		echo_metrics(printer, false);
	return error_wrap(err, "%s", command->name);
}

static struct error *run_metric_list(struct printer *printer, const struct command *command,
				     const char *argument)
{
	echo_metrics(printer, true);
	return run_report(printer, command, argument);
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
	{ "metrics", "later columns, such as total or e.user:i%lock", ARGUMENT_METRICS,
	  .run = run_metrics },
	{ "sort", "later order, such as i.total or name; -SPEC reverses", ARGUMENT_SORT,
	  .run = run_sort },
	{ "metric_list", "the metrics that there are, with their totals", .view = &metrics_view,
	  .run = run_metric_list },
	{ "limit", "at most N entries in later reports; 0 for all", ARGUMENT_COUNT,
	  .run = run_limit },
	{ "inlines", "off counts inlined functions as part of their callers", ARGUMENT_SWITCH,
	  .run = run_inlines },
	{ "name", "long, short or mangled names; add :soname for objects", ARGUMENT_FORM,
	  .run = run_name },
	{ "version", "Dwell's version; also -V", .run = run_version, .needs_no_experiment = true },
	{ "help", "this text", .run = run_help, .needs_no_experiment = true },
};

static struct error *run_help(struct printer *printer, const struct command *command UNUSED,
			      const char *argument UNUSED)
{
	static const char *const synopses[] = {
		[ARGUMENT_NONE] = "",
		[ARGUMENT_METRICS] = " [SPEC]",
		[ARGUMENT_SORT] = " SPEC",
		[ARGUMENT_FORM] = " FORM",
		[ARGUMENT_SWITCH] = " on|off",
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

		fprintf(printer->out, "  -%-22s %s\n", usage, commands[i].summary);
	}
	fputs("\nExamples:\n"
	      "  dwell print\n"
	      "  dwell print -limit 10 -functions -callers-callees test.1.er\n"
	      "  dwell print -metrics total:i.lock -sort i.total -functions\n"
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
