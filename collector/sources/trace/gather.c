/* From the chunks in shared memory to a queue for each lane. */
#include "config.h"

#include "collector/sources/trace/image.h"

enum {
	MAX_PID = 1 << 22,
};

struct arrival {
	struct lane *lane;
	uint32_t sequence, index;
};

typedef VECTOR(struct arrival) arrival_list;

void gather_note_damage(struct tracing *tracing, struct image *image)
{
	tracing->damaged++;
	process_count(image && image->process ? image->process : tracing->collection->founder,
		      QUALITY_LOST, 1);
}

static void free_chunk(struct tracing *tracing, size_t index)
{
	tracing->chunks[index] = (struct chunk_state){ 0 };
	tracing->area->chunks[index].image = 0;
	tracing->area->taken[index / 64] &= ~(UINT64_C(1) << index % 64);
}

static void drop_chunk(struct lane *lane)
{
	if (lane->chunk)
		free_chunk(lane->image->tracing, lane->chunk - 1);
	lane->chunk = 0;
}

void gather_release(struct image *image)
{
	map_for_each (entry, &image->lanes)
		drop_chunk(entry->pointer);
}

static void note_gap(struct lane *lane)
{
	lane->has_lost_stacks = true;
	gather_note_damage(lane->image->tracing, lane->image);
}

static size_t copy_news(struct lane *lane)
{
	struct tracing *tracing = lane->image->tracing;

	if (!lane->chunk)
		return 0;

	const size_t index = lane->chunk - 1;
	const uint32_t word = tracing->area->chunks[index].used, used = word & ~TRACE_CHUNK_FULL;
	const uint32_t copied = tracing->chunks[index].copied;
	if (used < copied || used > TRACE_CHUNK_SIZE || used % sizeof(uint64_t)) {
		note_gap(lane);
		drop_chunk(lane);
		return 0;
	}
	buffer_append(&lane->queue, tracing->area->data[index] + copied, used - copied);
	tracing->chunks[index].copied = used;
	if (word & TRACE_CHUNK_FULL)
		drop_chunk(lane);
	return used - copied;
}

static struct lane *lane_of(struct tracing *tracing, uint64_t start, pid_t pid, uint32_t number)
{
	struct map_entry *entry =
		map_insert(&tracing->images, (start << 22 ^ (uint64_t)pid) & INT64_MAX);
	struct image *image = entry->pointer;

	if (!image) {
		image = entry->pointer = NEW(struct image);
		*image = (struct image){ .tracing = tracing, .start = start, .pid = pid };
	}
	entry = map_insert(&image->lanes, number);
	if (!entry->pointer) {
		entry->pointer = NEW(struct lane);
		((struct lane *)entry->pointer)->image = image;
	}
	return entry->pointer;
}

static void look_at_chunk(struct tracing *tracing, uint32_t index, arrival_list *arrivals)
{
	const volatile struct trace_chunk *chunk = &tracing->area->chunks[index];
	const uint64_t start = chunk->image;
	const pid_t pid = chunk->pid;

	if (!start)
		return;
	if (pid <= 0 || pid > MAX_PID || start < tracing->clock.first.ticks ||
	    start > tracing->clock.latest.ticks + TRACING_FUTURE) {
		gather_note_damage(tracing, NULL);
		free_chunk(tracing, index);
		return;
	}
	vector_push(arrivals, (struct arrival){ lane_of(tracing, start, pid, chunk->lane),
						chunk->sequence, index });
}

static int compare_arrivals(const void *a, const void *b)
{
	const struct arrival *first = a, *second = b;

	return COMPARE(first->sequence, second->sequence);
}

/* The search may have passed a lane's next chunk just before it was taken, but not twice. */
static size_t follow_arrival(struct tracing *tracing, const struct arrival *arrival)
{
	struct chunk_state *state = &tracing->chunks[arrival->index];
	struct lane *lane = arrival->lane;

	if (lane->chunk || arrival->sequence != lane->next_sequence) {
		if (!state->was_early) {
			state->was_early = true;
			return 0;
		}
		note_gap(lane);
		drop_chunk(lane);
	}
	*state = (struct chunk_state){ .is_followed = true };
	lane->chunk = arrival->index + 1;
	lane->next_sequence = arrival->sequence + 1;
	return copy_news(lane);
}

size_t gather_chunks(struct tracing *tracing)
{
	arrival_list arrivals = { 0 };
	size_t size = 0;

	tracing->area->backlog = 0;
	tick_clock_update(&tracing->clock);
	for (uint32_t word = 0; word < TRACE_CHUNKS / 64; word++) {
		for (uint64_t bits = tracing->area->taken[word]; bits; bits &= bits - 1) {
			const uint32_t index = word * 64 + (uint32_t)__builtin_ctzll(bits);

			if (!tracing->chunks[index].is_followed)
				look_at_chunk(tracing, index, &arrivals);
		}
	}
	map_for_each (image, &tracing->images)
		map_for_each (lane, &((struct image *)image->pointer)->lanes)
			size += copy_news(lane->pointer);
	vector_sort(&arrivals, compare_arrivals);
	vector_for_each (arrival, &arrivals)
		size += follow_arrival(tracing, arrival);
	vector_deinit(&arrivals);
	tracing->area->heartbeat = ++tracing->heartbeat;
	tick_clock_update(&tracing->clock);
	return size;
}
