/* Stalls: a timed run joined with a counted one. */
#include "config.h"

#include <strings.h>

#include "collector/base/text.h"
#include "viewer/print/block_graph.h"
#include "viewer/print/commands.h"
#include "viewer/print/resolve.h"
#include "viewer/print/stalls.h"

static enum stall_layout layout_for(const struct printer *printer)
{
	return printer->mode == PRINT_TEXT || printer->mode == PRINT_HTML ? LAYOUT_TEXT
									  : LAYOUT_FIELDS;
}

static struct error *print_graph(struct printer *printer, study_list *studies, function_id id)
{
	AUTO_DEINIT(timed_function_deinit) struct timed_function function = { 0 };
	struct error *err = blocks_load(studies->items, id, &function);

	if (err)
		return err;
	block_graph_print(printer_begin_report(printer), printer->model, studies, &function,
			  printer->cutoff);
	vector_for_each (warning, &studies->items->join.warnings)
		printer_warn(printer, error_new("%s", *warning));
	return NULL;
}

struct error *stalls_print_blocks(struct printer *printer, function_finder *find,
				  const char *const words[2], enum block_form form,
				  unsigned quantities)
{
	struct model *model = printer->model;
	const bool compares = studies_are_compared(model);
	AUTO_DEINIT(studies_deinit) study_list studies = { 0 };
	AUTO_DEINIT(table_deinit) struct table table = { 0 };
	struct block_request request = { .layout = layout_for(printer),
					 .cutoff = printer->cutoff,
					 .by_line = form == BLOCKS_LINES,
					 .quantities = quantities };

	if (compares && form == BLOCKS_GRAPH)
		return error_new("a graph shows one run: turn 'compare' off, or use 'blocks'");
	struct error *err =
		studies_open(model, compares, &studies) ?: find(printer, words, &request.function);
	if (err || form == BLOCKS_GRAPH)
		return err ?: print_graph(printer, &studies, request.function);
	if (!(err = (request.by_line ? blocks_sum : blocks_list)(model, &studies, &request,
								 &table)))
		printer_table(printer, &table);
	return err;
}

static struct error *find_named(struct printer *printer, const char *const words[2],
				function_id *ret)
{
	return resolve_latest_function(printer->model, words[0], words[1], ret);
}

static struct error *run_blocks(struct printer *printer, const struct call *call)
{
	const char *name = call->command->name;

	return stalls_print_blocks(printer, find_named, call->words,
				   text_equal(name, "block_graph")   ? BLOCKS_GRAPH
				   : text_equal(name, "block_lines") ? BLOCKS_LINES
								     : BLOCKS_LIST,
				   0);
}

static struct error *print_report(struct printer *printer, stall_report *report,
				  enum stall_cause cause)
{
	const struct stall_request request = { printer->places, printer->limit, layout_for(printer),
					       cause };
	AUTO_DEINIT(table_deinit) struct table table = { 0 };
	struct error *err = report(printer->model, &request, &table);

	if (!err)
		printer_table(printer, &table);
	return err;
}

static struct error *run_top(struct printer *printer, const struct call *call UNUSED)
{
	return print_report(printer, stall_top, STALL_ISSUE);
}

static struct error *run_split(struct printer *printer, const struct call *call UNUSED)
{
	return print_report(printer, stall_split, STALL_ISSUE);
}

static struct error *run_functions(struct printer *printer, const struct call *call)
{
	enum stall_cause cause;

	return cause_find(call->words[0], &cause) ?: print_report(printer, stall_functions, cause);
}

static struct error *run_cutoff(struct printer *printer, const struct call *call)
{
	char *end;
	const double percent = strtod(call->words[0], &end);

	if (end == call->words[0] || (*end && !text_equal(end, "%")) ||
	    !(percent >= 0 && percent <= 100))
		return error_new("'%s' is not a percentage from 0 to 100", call->words[0]);
	printer->cutoff = percent;
	return NULL;
}

static struct error *run_rate(struct printer *printer, const struct call *call)
{
	char *end;
	const double rate = strtod(call->words[0], &end);

	if (strcasecmp(call->words[0], "auto") != 0 &&
	    ((*end && strcasecmp(end, "GHz") != 0) || !(rate >= 0.01 && rate <= 100)))
		return error_new("'%s' is not 'auto' or a rate from 0.01 to 100 GHz",
				 call->words[0]);
	printer->model->clock_rate = rate * 1e9;
	return NULL;
}

static void show_rate(struct printer *printer)
{
	if (printer->model->clock_rate > 0)
		printer_echo(printer, "Clock rate: %g GHz", printer->model->clock_rate / 1e9);
	else
		printer_echo(printer, "Clock rate: auto");
}

static const struct command commands[] = {
	{ "topstalls", "", "instructions by cycles above their ideal, with the likely cause",
	  .run = run_top },
	{ "whatcg", "", "the cycles, split by cause", .run = run_split },
	{ "stall_functions", "CAUSE", "functions by their cycles of one such cause", ARGUMENT_WORD,
	  .run = run_functions },
	{ "blocks", "FUNCTION [N]", "its basic blocks, with frequencies and CPI", ARGUMENT_FUNCTION,
	  .run = run_blocks },
	{ "block_lines", "FUNCTION [N]", "the same, summed by source line", ARGUMENT_FUNCTION,
	  .run = run_blocks },
	{ "block_graph", "FUNCTION [N]", "the blocks as Graphviz DOT", ARGUMENT_FUNCTION,
	  .run = run_blocks },
	{ "cutoff", "PERCENT", "leave out blocks with less of their function's cycles",
	  ARGUMENT_WORD, .run = run_cutoff },
	{ "clockrate", "GHZ|auto", "the rate that turns CPU time into cycles", ARGUMENT_WORD,
	  .is_default = true, .run = run_rate, .show = show_rate },
};

const struct command_topic stalls_topic =
	COMMAND_TOPIC("Stalls, from a timed and a count experiment", commands);
