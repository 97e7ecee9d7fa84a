/* Hands the records of a process's lanes to the decoders, in the order of time. */
#include "config.h"

#include "collector/sources/openmp/openmp.h"
#include "collector/sources/trace/image.h"

enum {
	FORESIGHT = 256, /* bytes of records */
	IDLE_ROUNDS = 64,
};

typedef VECTOR(struct lane *) lane_heap;

static size_t size_of(struct trace_header header)
{
	return sizeof(header) + header.words * sizeof(uint64_t);
}

static const struct trace_header *next_header(const struct lane *lane)
{
	return (const struct trace_header *)(lane->queue.data + lane->decoded);
}

/* Whether a sound record follows. After one that is not, no other can be found. */
static inline bool peek(struct lane *lane)
{
	const struct image *image = lane->image;
	const size_t left = lane->queue.size - lane->decoded;

	if (!left)
		return false;

	const struct trace_header *header = next_header(lane);
	if (left >= sizeof(*header) && size_of(*header) <= left &&
	    header->words <= TRACE_MAX_BODY / sizeof(uint64_t) &&
	    header->ticks >= image->tracing->clock.first.ticks &&
	    header->ticks <= image->tracing->clock.latest.ticks + TRACING_FUTURE) {
		lane->next_ticks = header->ticks;
		return true;
	}
	lane->decoded = lane->queue.size;
	lane->has_lost_stacks = true;
	gather_note_damage(image->tracing, lane->image);
	return false;
}

static inline bool decode_traced(struct lane *lane, const struct trace_header *header,
				 struct trace_record *record)
{
	struct image *image = lane->image;
	const struct tracing *tracing = image->tracing;
	const unsigned kind = header->kind;

	if (!(tracing->control.kinds >> kind & 1))
		return kind < TRACED_KIND_COUNT;

	const struct trace_decoder *decoder = trace_decoders[kind];
	record->is_paused = lane->is_paused || (record->time >= tracing->paused_from &&
						record->time < tracing->paused_until);
	if (record->is_paused && !decoder->wants_paused)
		return true;
	if (!image->is_open[kind]) {
		image->is_open[kind] = true;
		image->states[kind] = decoder->open ? decoder->open(image->process) : NULL;
	}
	record->state = image->states[kind];
	record->type = header->type;
	record->body = header + 1;
	record->size = header->words * sizeof(uint64_t);
	record->ticks = header->ticks;
	record->tid = lane->tid;
	record->thread = lane->thread;
	record->cpu = header->cpu;
	record->stack = lane_stack(lane, header->stack);
	if (record->process->openmp && kind != TRACED_OPENMP)
		record->stack = openmp_place(record);
	return decoder->decode(record);
}

static void look_ahead(struct lane *lane)
{
	const struct image *image = lane->image;
	const size_t end = lane->decoded + 2 * (size_t)FORESIGHT;
	size_t at = MAX(lane->foreseen, lane->decoded);

	while (at < end &&
	       at + sizeof(struct trace_header) + sizeof(uint64_t) <= lane->queue.size) {
		const struct trace_header *header = (const void *)(lane->queue.data + at);
		const unsigned kind = header->kind;

		if (image->foreseen_kinds >> kind & 1 && image->is_open[kind])
			trace_decoders[kind]->foresee(image->states[kind],
						      *(const uint64_t *)(header + 1));
		at += size_of(*header);
	}
	lane->foreseen = at;
}

/* The next record, and all after it up to @ticks. Returns whether more follow. */
static bool decode_run(struct lane *lane, uint64_t ticks)
{
	struct image *image = lane->image;
	const struct tick_clock *clock = &image->tracing->clock;
	struct trace_record record = { .process = image->process,
				       .ns_per_tick = clock->ns_per_tick };

	do {
		const struct trace_header *header = next_header(lane);
		const uint64_t time = MIN(tick_clock_ns(clock, header->ticks), clock->latest.ns);

		record.time = image->last_time = MAX(time, image->last_time);
		lane->decoded += size_of(*header);
		if (image->foreseen_kinds && lane->foreseen < lane->decoded + FORESIGHT)
			look_ahead(lane);
		if (header->kind == TRACED_SHARED
			    ? !lane_decode_shared(lane, *header, header + 1, record.time)
			    : !decode_traced(lane, header, &record))
			gather_note_damage(image->tracing, image);
		if (!peek(lane))
			return false;
	} while (lane->next_ticks <= ticks);
	return true;
}

static void sift_down(lane_heap *heap, size_t at)
{
	struct lane **items = heap->items;

	for (size_t child; (child = 2 * at + 1) < heap->count; at = child) {
		struct lane *lane = items[at];

		child += child + 1 < heap->count &&
			 items[child + 1]->next_ticks < items[child]->next_ticks;
		if (lane->next_ticks <= items[child]->next_ticks)
			break;
		items[at] = items[child];
		items[child] = lane;
	}
}

/* An idle lane gives its memory back. */
static void drop_decoded(struct lane *lane)
{
	struct buffer *queue = &lane->queue;

	lane->idle_rounds = queue->size ? 0 : lane->idle_rounds + 1;
	if (lane->idle_rounds == IDLE_ROUNDS)
		buffer_deinit(queue);
	if (!lane->decoded)
		return;
	queue->size -= lane->decoded;
	memmove(queue->data, queue->data + lane->decoded, queue->size);
	lane->decoded = lane->foreseen = 0;
}

static unsigned kinds_to_foresee(const struct image *image)
{
	unsigned kinds = 0;

	for (enum traced_kind kind = 0; kind < TRACED_KIND_COUNT; kind++)
		if (image->is_open[kind] && trace_decoders[kind]->wants_foresight &&
		    trace_decoders[kind]->wants_foresight(image->states[kind]))
			kinds |= 1U << kind;
	return kinds;
}

void merge_until(struct image *image, uint64_t ticks)
{
	lane_heap heap = { 0 };

	image->foreseen_kinds = kinds_to_foresee(image);
	map_for_each (entry, &image->lanes) {
		struct lane *lane = entry->pointer;

		if (!image->process->writer)
			lane->decoded = lane->queue.size;
		if (peek(lane)) {
			lane_follow_pause(lane);
			vector_push(&heap, lane);
		}
	}
	for (size_t i = heap.count; i-- > 0;)
		sift_down(&heap, i);
	while (heap.count && heap.items[0]->next_ticks <= ticks) {
		uint64_t until = ticks;

		for (size_t child = 1; child <= 2 && child < heap.count; child++)
			until = MIN(until, heap.items[child]->next_ticks);
		if (!decode_run(heap.items[0], until))
			vector_swap_remove(&heap, 0);
		sift_down(&heap, 0);
	}
	vector_deinit(&heap);
	map_for_each (entry, &image->lanes)
		drop_decoded(entry->pointer);
}
