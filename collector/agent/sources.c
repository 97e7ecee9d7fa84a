#include "config.h"

#include "collector/agent/sources.h"

#include "collector/agent/engines.h"
#include "collector/base/clock.h"
#include "collector/sources/counters/source.h"
#include "collector/sources/data/accesses.h"
#include "collector/sources/deadlock/hangs.h"
#include "collector/sources/deep/stopper.h"
#include "collector/sources/kernel/recording.h"
#include "collector/sources/link/traced.h"
#include "collector/sources/memory/memory.h"
#include "collector/sources/states/major_faults.h"
#include "collector/sources/states/poller.h"
#include "collector/sources/syscalls/source.h"

/*
 * Each is at work while any of its kinds is on, and `follow` tells it which are. They are started
 * and drained after the engine, and stopped before it.
 */
static const struct optional_source {
	const struct source_ops *ops;
	unsigned kinds; /* of TRACE_BIT */
} optional_sources[] = {
	/* First, as it may find that a process is better left without the runtime. */
	{ &hang_source, TRACE_BIT(TRACE_HANGS) },

	/* Traced in the target: heap, locks, I/O and floating-point exceptions. */
	{ &traced_source, TRACED_IN_TARGET },

	/* System calls. */
	{ &syscall_source, TRACE_BIT(TRACE_SYSCALLS) },

	/* Before page faults, which take all the locked memory that is left. */
	{ &counter_source, TRACE_BIT(TRACE_COUNTERS) },

	/* Page faults and the address space. */
	{ &fault_source, TRACE_BIT(TRACE_FAULTS) },
	{ &address_space_source, TRACE_BIT(TRACE_ADDRESS_SPACE) },

	{ NULL, 0 },
};

static struct error *add(struct collection *collection, const struct source_ops *ops)
{
	struct source *source;
	struct error *err = ops->start(collection, &source);

	if (!err)
		vector_push(&collection->sources, source);
	return err;
}

/* It stays listed while it stops, to hear of threads that end meanwhile. */
static void stop_at(struct collection *collection, size_t index)
{
	struct source **items = collection->sources.items;

	items[index]->ops->stop(items[index]);
	memmove(&items[index], &items[index + 1],
		(--collection->sources.count - index) * sizeof(*items));
}

/* The number of sources if it is not at work. */
static size_t position_of(const struct collection *collection, const struct source_ops *ops)
{
	size_t index = 0;

	while (index < collection->sources.count && collection->sources.items[index]->ops != ops)
		index++;
	return index;
}

static struct error *start_wanted(struct collection *collection)
{
	const unsigned wanted = settings_traces(&collection->settings);
	struct error *err = NULL;

	for (const struct optional_source *row = optional_sources; row->ops && !err; row++)
		if (row->kinds & wanted &&
		    position_of(collection, row->ops) == collection->sources.count)
			err = add(collection, row->ops);
	return err;
}

static void stop_all_but(struct collection *collection, unsigned wanted)
{
	for (const struct optional_source *row = optional_sources; row->ops; row++) {
		const size_t index = position_of(collection, row->ops);

		if (!(row->kinds & wanted) && index < collection->sources.count)
			stop_at(collection, index);
	}
}

struct error *sources_start(struct collection *collection)
{
	struct source *engine;
	struct error *err = kernel_prepare(collection);

	if (err || (err = accesses_prepare(collection)) ||
	    (err = engines_start(collection, &engine)))
		return err;
	vector_push(&collection->sources, engine);
	/* After the engine, whose reports they need at each tick. */
	if (engine->ops == &perf_engine)
		err = add(collection, &deep_stopper);
	if (!err)
		err = add(collection, &state_poller);
	if (!err && engine->ops == &perf_engine)
		err = add(collection, &major_fault_timer);
	return err ? err : start_wanted(collection);
}

void sources_stop(struct collection *collection)
{
	sources_drain(collection);
	stop_all_but(collection, 0);
	while (collection->sources.count)
		stop_at(collection, 0);
}

uint64_t sources_watch(struct collection *collection, poll_list *list)
{
	uint64_t deadline = UINT64_MAX;

	vector_for_each (source, &collection->sources) {
		if ((*source)->ops->watch)
			(*source)->ops->watch(*source, list);
		deadline = MIN(deadline, (*source)->deadline);
	}
	return deadline;
}

void sources_drain(struct collection *collection)
{
	collection->drained_at = clock_now();
	vector_for_each (source, &collection->sources)
		(*source)->ops->drain(*source);
}

struct error *sources_follow(struct collection *collection)
{
	struct error *refusal = kernel_prepare(collection);

	if (refusal || (refusal = accesses_prepare(collection)))
		return refusal;
	stop_all_but(collection, settings_traces(&collection->settings));
	vector_for_each (source, &collection->sources) {
		struct error *err = (*source)->ops->follow ? (*source)->ops->follow(*source) : NULL;

		if (err)
			return err;
	}
	return start_wanted(collection);
}

int sources_take_job_stop(struct collection *collection)
{
	int number = 0;

	vector_for_each (source, &collection->sources)
		if (!number && (*source)->ops->take_job_stop)
			number = (*source)->ops->take_job_stop(*source);
	return number;
}
