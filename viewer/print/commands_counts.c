/* The reports of exact counts. */
#include "config.h"

#include "viewer/print/commands.h"
#include "viewer/views/counts.h"

static const struct command commands[] = {
	{ "ifreq", "", "how often each class of instruction, and each instruction, ran",
	  .view = &ifreq_view, .run = command_run_view },
	{ "workingset", "", "each object's pages of code that were touched, and bytes that ran",
	  .view = &workingset_view, .run = command_run_view },
};

const struct command_topic counts_topic = COMMAND_TOPIC("Exact counts", commands);
