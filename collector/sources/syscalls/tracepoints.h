/* System calls from the kernel's raw_syscalls tracepoints. No thread is stopped. */
#pragma once

#include "collector/sources/perf/probe.h"

struct tracepoints;

/* Why we may not use them at all, or NULL. */
MUST_CHECK struct error *tracepoints_check(void);
/* They start switched off. */
MUST_CHECK struct error *tracepoints_open(struct collection *collection, struct tracepoints **ret);
void tracepoints_close(struct tracepoints *tracepoints);
void tracepoints_enable(struct tracepoints *tracepoints, bool enable);
