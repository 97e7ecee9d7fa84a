/* Continuous profiling: samples a scope into the epochs of a database, until it is told to stop. */
#pragma once

#include "collector/control/settings.h"
#include "collector/sources/kernel/scope.h"

struct daemon_options {
	const char *database;
	struct scope scope;		 /* daemon_run takes it over */
	const struct settings *settings; /* the interval, the stack depth and archiving */
	uint64_t flush_period, epoch_period, max_size;
	int message_fd;
};

MUST_CHECK struct error *daemon_run(struct daemon_options *options);
