/*
 * Makes `dwell collect` a parent that nobody notices: signals meant for the program reach it, and
 * whoever waits for us sees the program stop and end as it would have alone.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "collector/base/error.h"
#include "collector/cli/witness.h"

struct agent;

struct parent {
	struct agent *agent; /* has first pick of the signals */
	pid_t child;
	int signal_fd;
	struct witness witness;
};

/* Call it after the fork, so that the child keeps the signal settings that we were given. */
MUST_CHECK struct error *parent_init(struct parent *parent, struct agent *agent);
/* The same for a child that no agent records. */
MUST_CHECK struct error *parent_init_alone(struct parent *parent, pid_t child);
/* When `signal_fd` is readable. */
void parent_handle_signals(struct parent *parent);
/* For a child that no agent records: call @take whenever @fd is readable, and once it has ended. */
void parent_wait_for_exit(struct parent *parent, int fd, void (*take)(void *context),
			  void *context);
/* The child was stopped by this signal, if any. A shell takes the terminal back only if we stop. */
void parent_stop_too(int number);
/* The wait status of a child that has ended. It stays a zombie, whose /proc can still be read. */
int parent_peek_status(const struct parent *parent);
/* Reap the child. Returns its exit code, or dies of its signal. */
int parent_finish(struct parent *parent);
/* The same for a child that may never have started. Returns @own_status unless the child failed. */
int parent_finish_with(struct parent *parent, int own_status);
