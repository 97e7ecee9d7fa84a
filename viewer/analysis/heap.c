#include "config.h"

#include "viewer/analysis/heap.h"

#include "viewer/analysis/live_blocks.h"

enum {
	MOST_SLICES = 8192,
	SHORTEST_SLICE_NS = 10000,
};

struct replay {
	const struct experiment *experiment;
	struct heap_summary *summary;
	struct heap_choice choice;
	uint32_t *site_of;	   /* by stack and class; from 1 */
	struct live_blocks blocks; /* tagged with their sites */
	struct map mappings;	   /* by number: the site */
	struct map mapped_bytes;   /* by number: what is left */
	struct heap_amount live;
	uint64_t mapped, events, last_block;

	struct heap_slice *slice;
	uint64_t slice_end;

	uint64_t thread, latest; /* that of the last event, and the block that it allocated last */
	struct map latest_of;	 /* the same for the others */

	bool has_error; /* which may get further stacks */
	struct heap_error error;
	struct map error_indexes; /* by the hash of the type and the stacks; from 1 */
};

static inline void amount_add(struct heap_amount *amount, uint64_t bytes)
{
	amount->count++;
	amount->bytes += bytes;
}

static inline void sizes_add(struct heap_sizes *sizes, uint64_t bytes)
{
	sizes->counts[bucket_of_bytes(bytes)]++;
	sizes->smallest = sizes->total.count ? MIN(sizes->smallest, bytes) : bytes;
	sizes->largest = MAX(sizes->largest, bytes);
	amount_add(&sizes->total, bytes);
}

static inline uint32_t site_for(struct replay *replay, uint64_t stack, enum heap_class class)
{
	uint32_t *known = &replay->site_of[stack * HEAP_CLASS_COUNT + class];

	if (!*known) {
		vector_push(&replay->summary->sites,
			    (struct heap_site){ .stack = stack, .class = class });
		*known = replay->summary->sites.count;
	}
	return *known - 1;
}

/* A site notes what it held at the peak only when that is about to change, so a peak is cheap. */
static inline struct heap_site *site_to_change(const struct replay *replay, uint32_t index)
{
	struct heap_site *site = &replay->summary->sites.items[index];

	if (site->peak_seen != replay->summary->peak_event) {
		site->peak_seen = replay->summary->peak_event;
		site->at_peak = site->live;
	}
	return site;
}

static void next_slice(struct replay *replay)
{
	const bool is_last = ++replay->slice == &vector_last(&replay->summary->slices);

	replay->slice->highest = replay->slice->last = replay->live.bytes;
	replay->slice_end = is_last ? UINT64_MAX : replay->slice_end + replay->summary->slice_ns;
}

static void advance(struct replay *replay, uint64_t time)
{
	while (time >= replay->slice_end && replay->slice < &vector_last(&replay->summary->slices))
		next_slice(replay);
}

static void switch_thread(struct replay *replay, uint64_t thread)
{
	map_insert(&replay->latest_of, MIN(replay->thread, MAP_NO_KEY - 1))->value = replay->latest;
	const struct map_entry *known = map_find(&replay->latest_of, thread);
	replay->thread = thread;
	replay->latest = known ? known->value : 0;
}

static inline void allocate(struct replay *replay, const struct event_batch *batch, size_t row)
{
	struct heap_summary *summary = replay->summary;
	const uint64_t number = batch->fields[HEAP_FIELD_BLOCK][row];
	const uint64_t size = batch->fields[HEAP_FIELD_SIZE][row], time = batch->times[row];
	const bool is_programs = batch->fields[HEAP_FIELD_OWNER][row] == HEAP_OWNER_PROGRAM;

	replay->latest = number;
	if (!heap_choice_has_block(&replay->choice, number))
		return;
	const uint32_t index = site_for(replay, batch->stacks[row],
					is_programs ? HEAP_OF_PROGRAM : HEAP_OF_RUNTIME);
	struct heap_site *site = site_to_change(replay, index);

	amount_add(&site->made, size);
	amount_add(&replay->slice->made, size);
	sizes_add(&summary->made, size);
	if (!live_blocks_add(&replay->blocks, number, (struct live_block){ time, size, index }))
		return;
	amount_add(&site->live, size);
	amount_add(&replay->live, size);
	replay->slice->last = replay->live.bytes;
	replay->slice->highest = MAX(replay->slice->highest, replay->live.bytes);
	if (replay->live.bytes > summary->peak.bytes) {
		summary->peak = replay->live;
		summary->peak_time = time;
		summary->peak_event = replay->events + row + 1;
	}
}

static inline void release(struct replay *replay, uint64_t number, uint64_t time)
{
	struct live_block block;

	if (!live_blocks_take(&replay->blocks, number, &block))
		return;
	struct heap_site *site = site_to_change(replay, block.tag);
	const uint64_t lifetime = time - MIN(block.time, time);

	site->live.count--;
	site->live.bytes -= block.size;
	site->freed++;
	site->lifetimes += lifetime;
	site->temporary += number == replay->latest;
	if (lifetime <= HEAP_SHORT_LIFE_NS)
		amount_add(&site->short_lived, block.size);
	replay->summary->lifetimes[bucket_of_time(lifetime)]++;
	replay->live.count--;
	replay->slice->last = replay->live.bytes -= block.size;
	replay->slice->frees++;
}

static void map_pages(struct replay *replay, uint64_t stack, uint64_t number, uint64_t size)
{
	if (number == MAP_NO_KEY || !heap_choice_has_block(&replay->choice, number))
		return;
	const uint32_t index = site_for(replay, stack, HEAP_OF_MAPPINGS);
	struct heap_site *site = &replay->summary->sites.items[index];

	amount_add(&site->made, size);
	amount_add(&site->live, size);
	map_insert(&replay->mappings, number)->value = index;
	map_insert(&replay->mapped_bytes, number)->value = size;
	replay->mapped += size;
	replay->summary->mapped_peak = MAX(replay->summary->mapped_peak, replay->mapped);
}

static void unmap_pages(struct replay *replay, uint64_t number, uint64_t size)
{
	const struct map_entry *mapping = map_find(&replay->mappings, number);
	struct map_entry *left = map_find(&replay->mapped_bytes, number);

	if (!mapping || !left)
		return;
	struct heap_site *site = &replay->summary->sites.items[mapping->value];
	const uint64_t gone = MIN(size, left->value);

	site->live.bytes -= gone;
	replay->mapped -= gone;
	left->value -= gone;
	if (left->value)
		return;
	site->live.count--;
	map_remove(&replay->mappings, number);
	map_remove(&replay->mapped_bytes, number);
}

static void forget_block(void *context, const struct live_block *block)
{
	struct heap_site *site = site_to_change(context, block->tag);

	amount_add(&site->unknown, block->size);
	site->live = (struct heap_amount){ 0 };
}

static void cross_gap(struct replay *replay)
{
	live_blocks_visit(&replay->blocks, forget_block, replay);
	map_for_each (mapping, &replay->mappings)
		replay->summary->sites.items[mapping->value].live = (struct heap_amount){ 0 };
	live_blocks_deinit(&replay->blocks);
	map_deinit(&replay->mappings);
	map_deinit(&replay->mapped_bytes);
	replay->live = (struct heap_amount){ 0 };
	replay->mapped = replay->slice->last = 0;
	replay->summary->gaps++;
}

static void finish_error(struct replay *replay)
{
	const struct heap_error *error = &replay->error;
	const uint64_t parts[] = { error->type, error->stack, error->allocated_by,
				   error->freed_by };

	if (!replay->has_error)
		return;
	struct map_entry *known =
		map_insert(&replay->error_indexes, hash_bytes(parts, sizeof(parts)));
	if (!known->value) {
		vector_push(&replay->summary->errors, *error);
		known->value = replay->summary->errors.count;
	}
	replay->summary->errors.items[known->value - 1].count++;
	replay->has_error = false;
}

static void take_rare(struct replay *replay, const struct event_batch *batch, size_t row)
{
	const uint64_t type = batch->fields[HEAP_FIELD_TYPE][row], stack = batch->stacks[row];
	const uint64_t number = batch->fields[HEAP_FIELD_BLOCK][row];
	const uint64_t size = batch->fields[HEAP_FIELD_SIZE][row];
	const uint64_t address = batch->fields[HEAP_FIELD_ADDRESS][row];

	if (type == HEAP_MMAP) {
		map_pages(replay, stack, number, size);
	} else if (type == HEAP_MUNMAP) {
		unmap_pages(replay, number, size);
	} else if (type == HEAP_WAS_ALLOCATED) {
		replay->error.allocated_by = stack;
		replay->error.block_address = address;
	} else if (type == HEAP_WAS_FREED) {
		replay->error.freed_by = stack;
	} else if (heap_type_is_error(type)) {
		finish_error(replay);
		replay->has_error = heap_choice_has_error(&replay->choice, batch, row);
		replay->error = (struct heap_error){
			type,	batch->times[row], batch->threads[row], address, size,
			number, .stack = stack
		};
	}
}

static void take_batch(void *context, const struct event_batch *batch)
{
	struct replay *replay = context;

	for (size_t row = 0; row < batch->rows; row++) {
		const uint64_t type = batch->fields[HEAP_FIELD_TYPE][row];
		const uint64_t number = batch->fields[HEAP_FIELD_BLOCK][row];

		if (row % LIVE_PREFETCH_COUNT == 0)
			live_blocks_prefetch(&replay->blocks, batch->fields[HEAP_FIELD_BLOCK] + row,
					     batch->rows - row);
		if (batch->times[row] >= replay->slice_end)
			advance(replay, batch->times[row]);
		if (batch->threads[row] != replay->thread)
			switch_thread(replay, batch->threads[row]);
		if (heap_event_breaks(replay->experiment, type, number, &replay->last_block))
			cross_gap(replay);
		if (type == HEAP_FREE)
			release(replay, number, batch->times[row]);
		else if (heap_type_allocates(type))
			allocate(replay, batch, row);
		else
			take_rare(replay, batch, row);
	}
	replay->events += batch->rows;
}

static void count_leak(void *context, const struct live_block *block)
{
	struct heap_summary *summary = context;

	if (summary->sites.items[block->tag].class == HEAP_OF_PROGRAM)
		sizes_add(&summary->leaked, block->size);
}

static void finish(struct replay *replay)
{
	finish_error(replay);
	advance(replay, UINT64_MAX);
	for (uint32_t i = 0; i < replay->summary->sites.count; i++)
		if (replay->summary->sites.items[i].class != HEAP_OF_MAPPINGS)
			site_to_change(replay, i);
	live_blocks_visit(&replay->blocks, count_leak, replay->summary);
	live_blocks_deinit(&replay->blocks);
	heap_choice_deinit(&replay->choice);
	map_deinit(&replay->mappings);
	map_deinit(&replay->mapped_bytes);
	map_deinit(&replay->latest_of);
	map_deinit(&replay->error_indexes);
	free(replay->site_of);
}

struct error *heap_summarize(const struct session *session, size_t index, struct heap_summary *ret)
{
	struct experiment *experiment = session->experiments.items[index];
	const uint64_t start = experiment->run.start_time;
	const uint64_t duration = experiment->last_time - MIN(start, experiment->last_time);

	*ret = (struct heap_summary){ .has_events = heap_kind_of(experiment),
				      .slice_ns = SHORTEST_SLICE_NS };
	if (!ret->has_events)
		return NULL;
	while (duration / ret->slice_ns >= MOST_SLICES)
		ret->slice_ns *= 10;
	vector_extend(&ret->slices, duration / ret->slice_ns + 1);

	struct replay replay = {
		.experiment = experiment,
		.summary = ret,
		.site_of = xcalloc(experiment->stacks.count, HEAP_CLASS_COUNT * sizeof(uint32_t)),
		.slice = ret->slices.items,
		.slice_end = start + ret->slice_ns,
	};
	struct error *err = heap_choose(session, index, &replay.choice)
				    ?: heap_events_read(experiment, NEEDS_TIMES | NEEDS_THREADS,
							take_batch, &replay);
	finish(&replay);
	return err;
}

void heap_summary_deinit(struct heap_summary *summary)
{
	vector_deinit(&summary->sites);
	vector_deinit(&summary->errors);
	vector_deinit(&summary->slices);
}
