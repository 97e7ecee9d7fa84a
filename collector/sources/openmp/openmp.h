/*
 * OpenMP profiling. An event that was seen from outside waits here until the records of the tool in
 * the process have caught up with it. It is then stored with its region, task and callers.
 */
#pragma once

#include "collector/sources/trace/decoder.h"

extern const struct trace_decoder openmp_decoder;

/* False unless it has taken the event, whose time is monotonic. */
bool openmp_hold(struct process *process, const struct kind_spec *kind, const struct event *event);
/* The records up to @time have been decoded, or will be waited for no longer. */
void openmp_release(struct process *process, uint64_t time);
/* Release everything, for good. */
void openmp_finish(struct process *process);
/* The stack to store for a traced call, which is in step with those records. */
stack_id openmp_place(const struct trace_record *record);
/* At the end of tracing: say so if OpenMP was asked for and nothing came of it. */
void openmp_warn_if_silent(struct collection *collection);

/* Add LLVM's runtime to what the target will preload, if the settings ask for it. */
MUST_CHECK struct error *openmp_preload(struct collection *collection);
