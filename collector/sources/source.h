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
};

extern const struct source_ops perf_engine;
extern const struct source_ops ptrace_engine;
extern const struct source_ops signal_engine;
