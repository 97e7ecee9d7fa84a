/* What every event source offers the agent. */
#pragma once

#include <poll.h>

#include "collector/sources/collection.h"

typedef VECTOR(struct pollfd) poll_list;

struct source {
	const struct source_ops *ops;
	struct collection *collection;
	uint64_t deadline; /* when `drain` is due even if no descriptor is ready */
};

/* All but `start`, `stop` and `drain` may be NULL. */
struct source_ops {
	const char *name;
	/* On an error the target is as it was. */
	struct error *(*start)(struct collection *collection, struct source **ret);
	/* Report what is left, let go of the target, and free the source. */
	void (*stop)(struct source *source);
	/* Add the descriptors that call for `drain`. */
	void (*watch)(struct source *source, poll_list *list);
	/* Report everything up to now to the collection. */
	void (*drain)(struct source *source);
	/* The collection's settings, or whether it is paused, have changed. */
	struct error *(*follow)(struct source *source);
	/*
	 * The engine is about to end @thread at @time, also for an exec: report what it did until
	 * then. This must not add or end processes, nor end threads.
	 */
	void (*thread_ending)(struct source *source, struct thread *thread, uint64_t time);
	/* Every process is about to get a sample point, and @process has just got one. */
	void (*point_due)(struct source *source);
	void (*point_taken)(struct source *source, struct process *process, enum point_cause cause);
	/* For a tracer, which alone hears of it: the signal that has just stopped the target, or 0.
	 */
	int (*take_job_stop)(struct source *source);
	/* For one that traces whole processes: its thread, and on that, serve any stop of @tid. */
	struct worker *(*tracer)(struct source *source);
	void (*serve_stop)(struct source *source, pid_t tid);
	/* For one that traces threads only for moments: let go of them all. */
	void (*release_threads)(struct source *source);

	/* For clock engines. */
	struct engine_traits traits; /* `start` may add to the collection's copy */
	/* For one that samples by the poller's tick. */
	void (*sample_running)(struct source *source, const pid_list *running);
};

extern const struct source_ops perf_engine;
extern const struct source_ops ptrace_engine;
extern const struct source_ops signal_engine;
