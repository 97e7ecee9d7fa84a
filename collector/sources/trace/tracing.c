#include "config.h"

#include "collector/sources/trace/tracing.h"

#include <inttypes.h>

#include "collector/base/clock.h"
#include "collector/sources/family.h"
#include "collector/sources/openmp/openmp.h"
#include "collector/sources/shared_memory.h"
#include "collector/sources/trace/image.h"
#include "collector/sources/trace/mpi.h"
#include "collector/sources/trace/races.h"

/* Often enough, when busy, for what was written to be in a cache still. */
#define BUSY_PERIOD (4 * NS_PER_MS)
#define IDLE_PERIOD (25 * NS_PER_MS)
/* How long the engine may take to tell of a process. */
#define ORPHAN_AGE NS_PER_SECOND
#define FOR_EVER UINT64_MAX

enum {
	BUSY_SIZE = 128 << 10,
	/* Between two looks at a counter. More than this is not a count. */
	MAX_LOST = 1 << 30,
};

_Static_assert((int)TRACED_HEAP == TRACE_HEAP && (int)TRACED_SYNC == TRACE_SYNC &&
		       (int)TRACED_IO == TRACE_IO && (int)TRACED_FPE == TRACE_FPE &&
		       (int)TRACED_DEADLOCK == TRACE_DEADLOCK &&
		       (int)TRACED_OPENMP == TRACE_OPENMP && (int)TRACED_RACES == TRACE_RACES &&
		       (int)TRACED_MPI == TRACE_MPI,
	       "the settings number kinds as the runtime does");

static void publish(struct tracing *tracing)
{
	tracing->control.ticks_per_ms = (uint64_t)((double)NS_PER_MS / tracing->clock.ns_per_tick);
	tracing->area->control = tracing->control;
	atomic_thread_fence(memory_order_seq_cst);
}

struct error *tracing_create(struct collection *collection, struct tracing **ret)
{
	AUTO_FREE struct tracing *tracing = NEW(struct tracing);
	struct shared_memory memory;
	struct error *err = shared_memory_create(sizeof(*tracing->area), collection->uid, &memory);

	if (err)
		return err;
	tracing->collection = collection;
	tracing->area = memory.address;
	tracing->key = memory.key;
	tracing->area->heartbeat = tracing->heartbeat = 1;
	tick_clock_init(&tracing->clock);
	tracing->control.token = (uint32_t)(memory.key >> 32);
	tracing->control.uses_tsc = tracing->clock.uses_tsc;
	tracing_follow(tracing);
	*ret = collection->tracing = TAKE(tracing);
	return NULL;
}

uint64_t tracing_key(const struct tracing *tracing)
{
	return tracing->key;
}

static void describe_kinds(const struct tracing *tracing, struct process *process)
{
	for (enum traced_kind kind = 0; kind < TRACED_KIND_COUNT && process->writer; kind++)
		if (tracing->control.kinds >> kind & 1)
			for (size_t i = 0; trace_decoders[kind]->kinds[i]; i++)
				writer_add_kind(process->writer, trace_decoders[kind]->kinds[i]);
}

static void bind_image(struct image *image, struct process *process)
{
	image->process = process;
	image->space = address_space_create(process->collection->objects, process->pid);
	describe_kinds(image->tracing, process);
}

static void close_kinds(struct image *image, unsigned kinds, uint64_t time)
{
	for (enum traced_kind kind = 0; kind < TRACED_KIND_COUNT; kind++) {
		if (!image->is_open[kind] || !(kinds >> kind & 1))
			continue;
		image->is_open[kind] = false;
		if (trace_decoders[kind]->close)
			trace_decoders[kind]->close(image->process, image->states[kind],
						    MAX(time, image->last_time));
	}
}

static uint64_t count_events(const struct buffer *queue)
{
	uint64_t count = 0;

	for (size_t at = 0; at + sizeof(struct trace_header) <= queue->size;) {
		const struct trace_header *header = (const void *)(queue->data + at);

		count += header->kind != TRACED_SHARED;
		at += sizeof(*header) + header->words * sizeof(uint64_t);
	}
	return count;
}

static void count_loss(struct tracing *tracing, struct process *process, uint64_t count)
{
	process = process ? process : tracing->collection->founder;
	tracing->lost += process->writer ? count : 0;
	process->lost_calls += count;
	process_count(process, QUALITY_LOST, count);
}

static void discard_queues(struct image *image)
{
	map_for_each (entry, &image->lanes) {
		struct lane *lane = entry->pointer;

		count_loss(image->tracing, NULL, count_events(&lane->queue));
		lane->has_lost_stacks |= lane->queue.size != 0;
		lane->queue.size = 0;
	}
}

/* Decode all that it has, or count that as lost if nobody knows whose it is. */
static void end_image(struct image *image, uint64_t time)
{
	if (image->process) {
		merge_until(image, FOR_EVER);
		close_kinds(image, ~0U, time);
		address_space_destroy(image->space);
	}
	discard_queues(image);
	gather_release(image);
	map_for_each (entry, &image->lanes)
		lane_destroy(entry->pointer);
	map_deinit(&image->lanes);
	free(image);
}

static void gather_losses(struct tracing *tracing)
{
	for (size_t i = 0; i < TRACE_LOSS_SLOTS; i++) {
		_Atomic uint64_t *slot = &tracing->area->losses[i];
		const uint64_t word = *slot ? atomic_exchange(slot, 0) : 0;
		const uint64_t count = word & ((UINT64_C(1) << TRACE_LOSS_BITS) - 1);

		if (count > MAX_LOST)
			gather_note_damage(tracing, NULL);
		else if (count)
			count_loss(
				tracing,
				map_get(&tracing->collection->processes, word >> TRACE_LOSS_BITS),
				count);
	}
}

static size_t gather(struct tracing *tracing)
{
	const volatile struct trace_control *shared = &tracing->area->control;

	if (shared->token != tracing->control.token || shared->kinds != tracing->control.kinds ||
	    shared->is_paused != tracing->control.is_paused)
		gather_note_damage(tracing, NULL);
	gather_losses(tracing);

	const size_t size = gather_chunks(tracing);
	publish(tracing);
	return size;
}

/* False if it is to be given up. One that may still write keeps its chunks. */
static bool find_process(struct image *image)
{
	struct collection *collection = image->tracing->collection;
	const uint64_t start = tick_clock_ns(&image->tracing->clock, image->start);
	const bool is_overdue = start + ORPHAN_AGE < collection->drained_at;

	if (start > collection->drained_at)
		return true;
	if (is_overdue && !map_find(&collection->threads, (uint64_t)image->pid))
		family_thread(collection, image->pid, image->pid, start);

	struct process *process = map_get(&collection->processes, (uint64_t)image->pid);
	if (process && !process->awaits_exec)
		bind_image(image, process);
	else if (is_overdue)
		discard_queues(image);
	return image->process || !is_overdue || procfs_is_alive(image->pid);
}

typedef VECTOR(uint64_t) key_list;

static void end_images(struct tracing *tracing, key_list *keys, uint64_t time)
{
	vector_for_each (key, keys) {
		end_image(map_get(&tracing->images, *key), time);
		map_remove(&tracing->images, *key);
	}
	vector_deinit(keys);
}

static size_t drain_until(struct tracing *tracing, uint64_t time)
{
	const size_t size = gather(tracing);
	key_list orphans = { 0 };

	map_for_each (entry, &tracing->images) {
		struct image *image = entry->pointer;

		if (!image->process && !find_process(image))
			vector_push(&orphans, entry->key);
		if (image->process)
			merge_until(image, tick_clock_ticks(&tracing->clock, time));
	}
	end_images(tracing, &orphans, time);
	map_for_each (entry, &tracing->collection->processes)
		openmp_release(entry->pointer, time);
	return size;
}

uint64_t tracing_drain(struct tracing *tracing)
{
	const uint64_t began = tracing->collection->drained_at;
	const uint64_t since = MAX(began - MIN(began, tracing->clock.latest.ns), NS_PER_MS);
	const size_t size = drain_until(tracing, began);

	return began + (size * IDLE_PERIOD / since > BUSY_SIZE ? BUSY_PERIOD : IDLE_PERIOD);
}

void tracing_settle(struct tracing *tracing, const struct process *process)
{
	if (!tracing)
		return;
	map_for_each (entry, &tracing->images) {
		struct image *image = entry->pointer;

		for (enum traced_kind kind = 0; kind < TRACED_KIND_COUNT; kind++)
			if (image->is_open[kind] && trace_decoders[kind]->settle &&
			    (!process || image->process == process))
				trace_decoders[kind]->settle(
					image->process, image->states[kind],
					MAX(tracing->collection->drained_at, image->last_time));
	}
}

static void stop_kinds(struct tracing *tracing, unsigned kinds)
{
	const uint64_t now = clock_now();

	drain_until(tracing, now);
	tracing->control.kinds &= ~kinds;
	publish(tracing);
	map_for_each (entry, &tracing->images)
		close_kinds(entry->pointer, kinds, now);
}

static void follow_pause(struct tracing *tracing)
{
	const uint64_t paused_at = tracing->collection->paused_at;

	if (paused_at && !tracing->control.is_paused) {
		tracing->paused_from = paused_at;
		tracing->paused_until = FOR_EVER;
	} else if (!paused_at && tracing->control.is_paused) {
		tracing->paused_until = clock_now();
	}
	tracing->control.is_paused = paused_at != 0;
}

void tracing_follow(struct tracing *tracing)
{
	struct collection *collection = tracing->collection;
	struct trace_control *control = &tracing->control;
	unsigned wanted = 0;

	for (enum traced_kind kind = 0; kind < TRACED_KIND_COUNT; kind++) {
		const struct trace_decoder *decoder = trace_decoders[kind];

		if (!decoder || !collection->settings.traces[kind])
			continue;
		wanted |= TRACE_BIT(kind);
		control->parameters[kind] = decoder->parameter ? decoder->parameter(collection) : 0;
	}
	if (control->kinds & ~wanted)
		stop_kinds(tracing, control->kinds & ~wanted);
	control->kinds = wanted;
	control->stack_depth = collection->settings.stack_depth;
	follow_pause(tracing);
	publish(tracing);
	describe_kinds(tracing, collection->founder);
	map_for_each (entry, &tracing->images)
		if (((struct image *)entry->pointer)->process)
			describe_kinds(tracing, ((struct image *)entry->pointer)->process);
}

void tracing_thread_ending(struct tracing *tracing, const struct thread *thread)
{
	if (!tracing)
		return;

	struct map_entry *entry =
		map_insert(&tracing->ended_threads, (uint64_t)thread->process->pid);
	if (!entry->pointer)
		entry->pointer = NEW(struct map);
	map_insert(entry->pointer, (uint64_t)thread->tid)->value =
		(uint64_t)thread->id << 1 | thread->is_paused;
}

uint32_t tracing_thread_id(const struct tracing *tracing, const struct process *process, pid_t tid)
{
	const struct thread *live = map_get(&tracing->collection->threads, (uint64_t)tid);
	const struct map *ended = map_get(&tracing->ended_threads, (uint64_t)process->pid);
	const struct map_entry *entry = ended ? map_find(ended, (uint64_t)tid) : NULL;

	if (live && live->process == process)
		return live->id;
	return entry ? (uint32_t)(entry->value >> 1) : NO_THREAD;
}

static void destroy_map(struct map *map)
{
	if (map)
		map_deinit(map);
	free(map);
}

void tracing_process_ending(struct tracing *tracing, struct process *process, uint64_t time,
			    bool has_exited)
{
	key_list keys = { 0 };

	if (!tracing)
		return;
	gather(tracing);
	map_for_each (entry, &tracing->images) {
		struct image *image = entry->pointer;

		if (!image->process && image->pid == process->pid &&
		    (has_exited || tick_clock_ns(&tracing->clock, image->start) < time))
			bind_image(image, process);
		if (image->process == process)
			vector_push(&keys, entry->key);
	}
	end_images(tracing, &keys, time);
	destroy_map(map_get(&tracing->ended_threads, (uint64_t)process->pid));
	map_remove(&tracing->ended_threads, (uint64_t)process->pid);
}

static void warn_of_losses(const struct tracing *tracing)
{
	if (tracing->lost)
		collection_message(tracing->collection, SEVERITY_WARNING,
				   "%" PRIu64 " traced call%s lost, so counts are too low",
				   tracing->lost, tracing->lost == 1 ? " was" : "s were");
	if (tracing->damaged)
		collection_message(tracing->collection, SEVERITY_WARNING,
				   "the program wrote over the memory that it shares with Dwell; "
				   "an unknown number of traced calls were lost");
}

void tracing_destroy(struct tracing *tracing)
{
	if (!tracing)
		return;

	const uint64_t now = clock_now();
	drain_until(tracing, now);
	tracing->area->control.kinds = 0;
	map_for_each (entry, &tracing->images)
		end_image(entry->pointer, now);
	warn_of_losses(tracing);
	map_for_each (entry, &tracing->collection->processes)
		openmp_release(entry->pointer, FOR_EVER);
	openmp_warn_if_silent(tracing->collection);
	mpi_warn_if_silent(tracing->collection);
	races_tell_of_leftovers(tracing->collection, tracing->control.token);
	map_for_each (entry, &tracing->ended_threads)
		destroy_map(entry->pointer);
	map_deinit(&tracing->ended_threads);
	map_deinit(&tracing->images);
	map_deinit(&tracing->warnings);
	shared_memory_release(tracing->area);
	tracing->collection->tracing = NULL;
	free(tracing);
}
