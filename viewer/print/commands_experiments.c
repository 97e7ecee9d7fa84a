/* Which experiments are loaded, and what they say of themselves. */
#include "config.h"

#include "viewer/print/commands.h"

static struct error *run_add(struct printer *printer, const struct call *call)
{
	return workspace_add(printer, call->words[0]);
}

static struct error *run_drop(struct printer *printer, const struct call *call)
{
	return workspace_drop(printer, call->words[0]);
}

static struct error *run_open(struct printer *printer, const struct call *call)
{
	return workspace_open(printer, &(text_list){ (const char *[]){ call->words[0] }, 1, 1 });
}

static const struct command commands[] = {
	{ "overview", "", "what was run, and the total of each metric", .view = &overview_view,
	  .run = command_run_view },
	{ "header", "[ID|all]", "what was run, how it was recorded, and any warnings",
	  ARGUMENT_EXPERIMENT, .view = &header_view, .run = command_run_view },
	{ "sample_list", "", "the number of samples in each experiment", .view = &sample_list_view,
	  .run = command_run_view },
	{ "sample_detail", "[ID|all]", "the label and resource usage of each sample",
	  ARGUMENT_EXPERIMENT, .view = &sample_detail_view, .run = command_run_view },
	{ "statistics", "[ID|all]", "the resource usage of the selected samples, summed",
	  ARGUMENT_EXPERIMENT, .view = &statistics_view, .run = command_run_view },
	{ "experiment_list", "", "the experiments that are loaded, with their ids",
	  .alias = "exp_list", .view = &experiment_list_view, .run = command_run_view },
	{ "add_exp", "NAME", "load one more experiment or group", ARGUMENT_WORD, .run = run_add },
	{ "drop_exp", "NAME|ID", "unload one", ARGUMENT_WORD, .run = run_drop },
	{ "open_exp", "NAME", "load one in place of them all", ARGUMENT_WORD, .run = run_open },
};

const struct command_topic experiments_topic = COMMAND_TOPIC("Experiments", commands);
