#include "config.h"

#include "collector/sources/perf/escort.h"

#include "collector/base/clock.h"
#include "collector/sources/perf/hub.h"

#define LONGEST_WAIT (500 * NS_PER_MS)

enum {
	MOST_BYTES_WAITING = 64 << 20,
	NEWS_RING = 128 << 10,
};

struct waiting {
	void *owner; /* NULL for news */
	struct perf_event_header *record;
	struct record_id id;
	uint32_t cpu;
};

struct escort {
	struct collection *collection;
	escort_receiver *receive;
	struct perf_rings rings;
	struct perf_events news;
	struct perf_seeding seeding;
	unsigned execs_to_start; /* the target's, up to and including that of the program */
	VECTOR(struct waiting) queue;
	size_t bytes_waiting;
	struct map held_up; /* the pids in the queue */
};

struct error *escort_create(struct collection *collection, escort_receiver *receive,
			    struct escort **ret)
{
	struct escort *escort = NEW(struct escort);

	escort->collection = collection;
	escort->receive = receive;
	escort->news.attr = perf_news_attr();
	escort->news.attr.disabled = 0;
	if (collection->founder->awaits_exec)
		escort->execs_to_start = 1 + collection->target.has_wrapper;

	struct error *err = perf_rings_init_plain(&escort->rings, NEWS_RING);
	if (err)
		escort_destroy(escort);
	else
		*ret = escort;
	return err;
}

void escort_destroy(struct escort *escort)
{
	if (!escort)
		return;
	perf_events_close(&escort->news);
	perf_rings_deinit(&escort->rings);
	vector_for_each (waiting, &escort->queue)
		free(waiting->record);
	vector_deinit(&escort->queue);
	map_deinit(&escort->held_up);
	free(escort);
}

static void reload_mappings(const struct collection *collection)
{
	map_for_each (entry, &collection->processes) {
		const struct process *process = entry->pointer;

		if (!process->awaits_exec && procfs_is_alive(process->pid))
			error_destroy(address_space_reload(process->space));
	}
}

struct error *escort_seed(struct escort *escort, void (*drain)(void *context), void *context)
{
	escort->seeding = (struct perf_seeding){
		.collection = escort->collection,
		.rings = &escort->rings,
		.samplers = &escort->news,
		.drain = drain,
		.context = context,
	};

	struct error *err = perf_seeding_run(&escort->seeding);
	reload_mappings(escort->collection);
	return err;
}

static bool is_exec(const struct perf_event_header *record)
{
	return record->type == PERF_RECORD_COMM && record->misc & PERF_RECORD_MISC_COMM_EXEC;
}

static struct process *process_of(const struct escort *escort, const struct waiting *item)
{
	return map_get(&escort->collection->processes, item->id.pid);
}

static bool is_due(const struct escort *escort, const struct waiting *item)
{
	const struct process *process = process_of(escort, item);

	return !map_find(&escort->held_up, item->id.pid) && process && !process->awaits_exec &&
	       (!is_exec(item->record) || process->born >= item->id.time);
}

static void hand_over(struct escort *escort, const struct waiting *item)
{
	struct process *process = process_of(escort, item);

	if (process && process->awaits_exec)
		return;
	if (item->owner) {
		escort->receive(item->owner, process, item->record, item->cpu);
	} else if (process && item->record->type == PERF_RECORD_MMAP2) {
		const struct mapping_report report = perf_decode_mapping(item->record);

		address_space_map(process->space, &report);
	}
}

void escort_offer(struct escort *escort, void *owner, const struct perf_event_header *record,
		  const struct record_id *id, uint32_t cpu)
{
	struct waiting item = { owner, (struct perf_event_header *)record, *id, cpu };

	if (escort->execs_to_start && (pid_t)id->pid == escort->collection->target.pid) {
		escort->execs_to_start -= is_exec(record);
	} else if (is_due(escort, &item)) {
		hand_over(escort, &item);
	} else if (owner && escort->bytes_waiting > MOST_BYTES_WAITING) {
		escort->receive(owner, NULL, record, cpu);
	} else {
		item.record = memcpy(xmalloc(record->size), record, record->size);
		vector_push(&escort->queue, item);
		escort->bytes_waiting += record->size;
		map_insert(&escort->held_up, id->pid);
	}
}

bool escort_release(struct escort *escort, const void *leaving)
{
	const uint64_t now = clock_now();
	size_t kept = 0;

	map_clear(&escort->held_up);
	vector_for_each (item, &escort->queue) {
		if (is_due(escort, item) || now - item->id.time > LONGEST_WAIT) {
			hand_over(escort, item);
		} else if (leaving && item->owner == leaving) {
			escort->receive(item->owner, NULL, item->record, item->cpu);
		} else {
			map_insert(&escort->held_up, item->id.pid);
			escort->queue.items[kept++] = *item;
			continue;
		}
		escort->bytes_waiting -= item->record->size;
		free(item->record);
	}
	escort->queue.count = kept;
	return kept;
}

static void on_news(void *context, const struct perf_event_header *record,
		    const struct record_id *id, uint32_t cpu)
{
	struct escort *escort = context;

	if (record->type == PERF_RECORD_FORK) {
		const pid_t child = perf_decode_child(record);

		perf_seeding_spawned(&escort->seeding, (pid_t)id->tid, child, id->time);
		perf_hub_spawned(escort->collection, (pid_t)id->tid, child, id->time);
	} else if (record->type == PERF_RECORD_MMAP2 || is_exec(record)) {
		escort_offer(escort, NULL, record, id, cpu);
	}
}

static void on_overflow(void *context, bool of_news)
{
	(void)of_news;
	reload_mappings(((const struct escort *)context)->collection);
}

struct perf_feed escort_feed(struct escort *escort)
{
	return (struct perf_feed){ &escort->rings, { on_news, on_overflow, escort } };
}
