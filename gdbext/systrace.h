/*
 * Tracing system calls where tracepoints are denied. GDB gets a `catch syscall` whose condition is
 * never true, and each stop that it passes over is reported to the agents.
 */
#pragma once

#include <pthread.h>

#include "gdbext/host.h"

/* @lock guards @host. */
void systrace_init(struct host *host, pthread_mutex_t *lock);
/* Append the commands that bring the catchpoint in line with the settings. */
void systrace_adjust(const struct request *request, struct buffer *script);
/* False if @request does not come from those commands. */
bool systrace_answer(const struct request *request, struct buffer *script);
