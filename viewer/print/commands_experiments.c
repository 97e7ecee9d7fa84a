/* Which experiments are loaded, and what they say of themselves. */
#include "config.h"

#include "viewer/print/commands.h"

static const struct command commands[] = {
	{ "overview", "", "what was run, and the total of each metric", .view = &overview_view,
	  .run = command_run_view },
	{ "header", "[ID|all]", "what was run, how it was recorded, and any warnings",
	  ARGUMENT_EXPERIMENT, .view = &header_view, .run = command_run_view },
	{ "sample_list", "", "the number of samples in each experiment", .view = &sample_list_view,
	  .run = command_run_view },
	{ "sample_detail", "[ID|all]", "the label and resource usage of each sample",
	  ARGUMENT_EXPERIMENT, .view = &sample_detail_view, .run = command_run_view },
};

const struct command_topic experiments_topic = COMMAND_TOPIC("Experiments", commands);
