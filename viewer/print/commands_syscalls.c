/* The report of system call tracing. */
#include "config.h"

#include "viewer/print/commands.h"
#include "viewer/views/syscalls.h"

static const struct command commands[] = {
	{ "syscalls", "", "system calls by name, with time, errors and the main callers",
	  .view = &syscalls_view, .run = command_run_view },
};

const struct command_topic syscalls_topic = COMMAND_TOPIC("System calls", commands);
