#include "config.h"

#include "viewer/analysis/heap_places.h"

#include "viewer/analysis/live_blocks.h"

enum {
	AREA_SIZE = 4096
};

/* One reading finds the live blocks and a second their addresses, which would double the memory. */
struct survey {
	const struct experiment *experiment;
	struct heap_choice choice;
	struct heap_moment moment;
	uint64_t events, last_block;
	struct live_blocks blocks;
	struct map indexes; /* of the areas, by page; from 1 */
	heap_area_list *areas;
};

static void find_live(void *context, const struct event_batch *batch)
{
	struct survey *survey = context;
	struct live_block block = { 0 };

	for (size_t row = 0; row < batch->rows && survey->events++ < survey->moment.events; row++) {
		const uint64_t type = batch->fields[HEAP_FIELD_TYPE][row];
		const uint64_t number = batch->fields[HEAP_FIELD_BLOCK][row];

		if (batch->times[row] > survey->moment.time)
			return;
		if (row % LIVE_PREFETCH_COUNT == 0)
			live_blocks_prefetch(&survey->blocks, batch->fields[HEAP_FIELD_BLOCK] + row,
					     batch->rows - row);
		if (heap_event_breaks(survey->experiment, type, number, &survey->last_block))
			live_blocks_deinit(&survey->blocks);
		if (type == HEAP_FREE)
			live_blocks_take(&survey->blocks, number, &block);
		else if (heap_type_allocates(type) &&
			 heap_choice_has_block(&survey->choice, number))
			live_blocks_add(&survey->blocks, number, block);
	}
}

void heap_area_join(struct heap_area *area, const struct heap_area *next)
{
	area->start = MIN(area->start, next->start);
	area->end = MAX(area->end, next->end);
	area->live.count += next->live.count;
	area->live.bytes += next->live.bytes;
	area->leaked += next->leaked;
	if (next->largest > area->largest) {
		area->largest = next->largest;
		area->largest_stack = next->largest_stack;
	}
}

static void place_live(void *context, const struct event_batch *batch)
{
	struct survey *survey = context;

	for (size_t row = 0; row < batch->rows; row++) {
		const uint64_t number = batch->fields[HEAP_FIELD_BLOCK][row];
		const uint64_t start = batch->fields[HEAP_FIELD_ADDRESS][row];
		const uint64_t size = batch->fields[HEAP_FIELD_SIZE][row];

		if (!heap_type_allocates(batch->fields[HEAP_FIELD_TYPE][row]) ||
		    !live_blocks_has(&survey->blocks, number))
			continue;
		const struct heap_area block = {
			.start = start,
			.end = start + MIN(size, UINT64_MAX - start),
			.live = { 1, size },
			.leaked = batch->fields[HEAP_FIELD_LEAKED][row],
			.largest = size,
			.largest_stack = batch->stacks[row],
		};
		struct map_entry *known = map_insert(&survey->indexes, start / AREA_SIZE);

		if (known->value) {
			heap_area_join(&survey->areas->items[known->value - 1], &block);
			continue;
		}
		vector_push(survey->areas, block);
		known->value = survey->areas->count;
	}
}

static int compare_areas(const void *left, const void *right)
{
	const struct heap_area *a = left, *b = right;

	return COMPARE(a->start, b->start);
}

struct error *heap_areas_at(const struct session *session, size_t index, struct heap_moment moment,
			    heap_area_list *ret)
{
	struct experiment *experiment = session->experiments.items[index];
	struct survey survey = { experiment, .moment = moment, .areas = ret };
	const struct event_request with_leaks = { EVENTS_EACH, NEEDS_FIELDS,
						  .only = heap_kind_of(experiment) };
	struct error *err = heap_choose(session, index, &survey.choice);

	if (!err)
		err = heap_events_read(experiment, NEEDS_TIMES, find_live, &survey);
	if (!err && with_leaks.only)
		err = events_read_some(experiment, &with_leaks, place_live, &survey);
	heap_choice_deinit(&survey.choice);
	live_blocks_deinit(&survey.blocks);
	map_deinit(&survey.indexes);
	vector_sort(ret, compare_areas);
	return err;
}

/* An allocator may make its blocks in a mapping, so both can hold an address at once. */
struct search {
	const struct experiment *experiment;
	uint64_t address, last_block;
	struct heap_holder block, mapping;
};

static void lose_track(struct heap_holder *holder)
{
	if (holder->fate == FATE_LIVE)
		holder->fate = FATE_UNKNOWN;
}

static void search_event(struct search *search, const struct event_batch *batch, size_t row)
{
	const uint64_t type = batch->fields[HEAP_FIELD_TYPE][row];
	const uint64_t number = batch->fields[HEAP_FIELD_BLOCK][row];
	const struct heap_act act = { batch->times[row], batch->threads[row], batch->stacks[row] };
	const bool is_mapping = type == HEAP_MMAP || type == HEAP_MUNMAP;
	struct heap_holder *holder = is_mapping ? &search->mapping : &search->block;

	if (heap_type_allocates(type) || type == HEAP_MMAP) {
		*holder = (struct heap_holder){
			.fate = FATE_LIVE,
			.is_mapping = is_mapping,
			.is_runtimes = batch->fields[HEAP_FIELD_OWNER][row] != HEAP_OWNER_PROGRAM,
			.number = number,
			.address = batch->fields[HEAP_FIELD_ADDRESS][row],
			.size = batch->fields[HEAP_FIELD_SIZE][row],
			.allocated = act,
		};
	} else if ((type == HEAP_FREE || type == HEAP_MUNMAP) && holder->fate == FATE_LIVE &&
		   holder->number == number) {
		holder->fate = FATE_FREED;
		holder->freed = act;
	}
}

static void search_batch(void *context, const struct event_batch *batch)
{
	struct search *search = context;

	for (size_t row = 0; row < batch->rows; row++) {
		const uint64_t offset = search->address - batch->fields[HEAP_FIELD_ADDRESS][row];

		if (heap_event_breaks(search->experiment, batch->fields[HEAP_FIELD_TYPE][row],
				      batch->fields[HEAP_FIELD_BLOCK][row], &search->last_block)) {
			lose_track(&search->block);
			lose_track(&search->mapping);
		}
		if (!offset || offset < batch->fields[HEAP_FIELD_SIZE][row])
			search_event(search, batch, row);
	}
}

struct error *heap_find_holder(struct experiment *experiment, uint64_t address,
			       struct heap_holder *ret)
{
	struct search search = { experiment, .address = address };
	struct error *err =
		heap_events_read(experiment, NEEDS_TIMES | NEEDS_THREADS, search_batch, &search);

	*ret = search.mapping.number > search.block.number ? search.mapping : search.block;
	return err;
}
