/*
 * Catches each new run. GDB's exec-wrapper, `dwell gdb-launch`, connects to a socket of the plugin
 * and holds the program back until it has an answer. GDB uses no wrapper while startup-with-shell
 * is off, and then the plugin has to watch for a new child.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "collector/base/buffer.h"
#include "collector/format/protocol.h"
#include "gdbext/request.h"

struct launcher {
	int listener;  /* -1 until it is needed */
	char *command; /* the wrapper */
	bool watching;
	bool precedes_wrapper; /* the user's own is executed between ours and the program */
	VECTOR(pid_t) seen;    /* children of GDB that are no new run */
};

/* Append the commands that make GDB's settings catch new runs, or no longer catch them. */
MUST_CHECK struct error *launcher_arm(struct launcher *launcher, bool armed,
				      const struct request *request, struct buffer *script);

/* The process that a wrapper holds back, or 0. launcher_release answers @ret_connection. */
pid_t launcher_accept(struct launcher *launcher, int *ret_connection);
void launcher_release(int connection, enum launch_answer verdict, const struct buffer *environment);

/* While watching: a process that GDB has started since the last call, or 0. */
pid_t launcher_find_new_run(struct launcher *launcher);
