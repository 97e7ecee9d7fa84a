#include "config.h"

#include "collector/sources/generated/lookout.h"

#include "collector/base/clock.h"
#include "collector/sources/collection.h"
#include "collector/sources/generated/jit_list.h"
#include "collector/sources/generated/perf_map.h"
#include "collector/sources/java/jvm.h"

#define ROUND_PERIOD (10 * NS_PER_MS)
#define LONGEST_REST (500 * NS_PER_MS)

enum {
	REST_FACTOR = 10 /* so that looking takes a tenth of a CPU at most */
};

struct lookout {
	struct perf_map *map;
	struct jit_list *list;
	struct jvm *jvm;
	uint64_t rests_until;
};

void lookout_destroy(struct lookout *lookout)
{
	if (!lookout)
		return;
	perf_map_destroy(lookout->map);
	jit_list_destroy(lookout->list);
	jvm_destroy(lookout->jvm);
	free(lookout);
}

static void look(struct process *process)
{
	struct lookout *lookout = process->lookout;
	const uint64_t now = clock_now();

	if (now < lookout->rests_until)
		return;

	const uint64_t before = clock_read(CLOCK_THREAD_CPUTIME_ID);
	perf_map_read(lookout->map);
	jit_list_read(lookout->list);

	const uint64_t cost = clock_read(CLOCK_THREAD_CPUTIME_ID) - before;
	lookout->rests_until = now + MIN(cost * REST_FACTOR, LONGEST_REST);
}

void lookout_round(struct collection *collection)
{
	if (!collection->next_lookout)
		return;
	collection->next_lookout = 0;
	map_for_each (entry, &collection->processes) {
		struct process *process = entry->pointer;

		if (!process->lookout)
			continue;
		jit_list_withdraw(process->lookout->list);
		if (process->lookout->jvm)
			jvm_read(process->lookout->jvm);
		look(process);
		collection->next_lookout = clock_now() + ROUND_PERIOD;
	}
}

uint64_t lookout_deadline(const struct collection *collection)
{
	return collection->next_lookout && !collection->paused_at ? collection->next_lookout
								  : UINT64_MAX;
}

static void begin_looking(struct process *process)
{
	struct collection *collection = process->collection;

	if (!process->lookout) {
		process->lookout = NEW(struct lookout);
		process->lookout->map = perf_map_create(process);
		process->lookout->list = jit_list_create(process);
		process->lookout->jvm = jvm_find(process);
	}
	if (!collection->next_lookout)
		collection->next_lookout = clock_now() + ROUND_PERIOD;
}

void lookout_wonder(struct process *process)
{
	begin_looking(process);
	look(process);
}

struct jvm *lookout_jvm(struct process *process)
{
	begin_looking(process);
	return process->lookout->jvm;
}

bool lookout_has_looked(const struct process *process)
{
	return process->lookout && process->lookout->rests_until;
}

void lookout_registered(struct process *process)
{
	begin_looking(process);
	jit_list_take_announced(process->lookout->list);
}

void lookout_finish(struct process *process)
{
	if (process->lookout)
		perf_map_read(process->lookout->map);
}
