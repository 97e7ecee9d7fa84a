/* Other processes, as seen from inside GDB. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "collector/base/error.h"

enum {
	CHILD_FD_COUNT = 4
};

/* Whether @pid is alive and this GDB is its tracer. */
bool process_is_ours(pid_t pid);
/* 0 if @pid has gone. */
pid_t process_parent(pid_t pid);

/* The absolute path of the `dwell` that belongs to this plugin. */
MUST_CHECK struct error *process_find_dwell(char **ret);

/*
 * Run `dwell @arguments...` to its end, or kill it after @timeout_ms. Its descriptors from 1 up
 * are @fds; -1 stands for /dev/null. @ret_status is as from waitpid.
 */
MUST_CHECK struct error *process_run_dwell(const char *const *arguments,
					   const int fds[CHILD_FD_COUNT], int timeout_ms,
					   int *ret_status);
