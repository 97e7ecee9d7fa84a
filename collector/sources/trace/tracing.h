/* Reads what the runtimes of a collection trace, and hands it to each kind's decoder. */
#pragma once

#include "collector/sources/collection.h"

struct tracing;

/*
 * At most one for a collection. It hears by itself of threads and processes that end, and follows
 * the settings from the start.
 */
MUST_CHECK struct error *tracing_create(struct collection *collection, struct tracing **ret);
/* Decodes what is left. It takes NULL. */
void tracing_destroy(struct tracing *tracing);

/* For trace_follow in the target. Never 0. */
uint64_t tracing_key(const struct tracing *tracing);
/* Publish the collection's settings and pause. If kinds changed, targets must then trace_follow. */
void tracing_follow(struct tracing *tracing);
/* Call it after the source that reports forks and execs. Returns when it is next due. */
uint64_t tracing_drain(struct tracing *tracing);
/* Before a flush, a pause or a resume of @process, or of all if that is NULL. It takes NULL. */
void tracing_settle(struct tracing *tracing, const struct process *process);

/* For the family. These take NULL. A process that has not exited executes a program at @time. */
void tracing_thread_ending(struct tracing *tracing, const struct thread *thread);
void tracing_process_ending(struct tracing *tracing, struct process *process, uint64_t time,
			    bool has_exited);
