#include "config.h"

#include "viewer/print/commands.h"

static const struct command commands[] = {
	{ "fpe", "", "the instructions that raised each exception, the earliest first",
	  .view = &fpe_view, .run = command_run_view },
};

const struct command_topic fpe_topic = COMMAND_TOPIC("Floating-point exceptions", commands);
