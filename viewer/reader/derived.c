#include "config.h"

#include "viewer/reader/derived.h"

#include "viewer/reader/heap_events.h"
#include "viewer/reader/progress.h"
#include "viewer/reader/read_ahead.h"
#include "viewer/reader/stacks.h"

typedef VECTOR(uint64_t) column;

/* A bit for each number. Its memory follows the words that are not zero. */
struct block_set {
	struct map words;
	uint64_t open_index, open_word; /* the last one used, which the map does not hold */
};

struct derived {
	const struct kind *heap; /* or NULL */
	bool is_found;
	struct block_set leaked;
	uint64_t unknown;
	column stacks, classes, bytes, blocks; /* the totals of the leaks */
	column zeros, row_bytes, row_blocks;
};

static uint64_t *word_of(struct block_set *set, uint64_t block)
{
	if (block / 64 == set->open_index)
		return &set->open_word;
	if (set->open_word)
		map_insert(&set->words, set->open_index)->value = set->open_word;
	set->open_index = block / 64;

	const struct map_entry *entry = map_find(&set->words, set->open_index);
	set->open_word = entry ? entry->value : 0;
	if (entry)
		map_remove(&set->words, set->open_index);
	return &set->open_word;
}

/* Returns how many it had. */
static uint64_t empty_set(struct block_set *set)
{
	uint64_t count = __builtin_popcountll(set->open_word);

	map_for_each (entry, &set->words)
		count += __builtin_popcountll(entry->value);
	map_deinit(&set->words);
	set->open_word = 0;
	return count;
}

static uint64_t bit_of(uint64_t block)
{
	return UINT64_C(1) << block % 64;
}

/* Releases come in any order, so they leave the open word to the allocations. */
static void remove_block(struct block_set *set, uint64_t block)
{
	if (block / 64 == set->open_index) {
		set->open_word &= ~bit_of(block);
		return;
	}
	struct map_entry *entry = map_find(&set->words, block / 64);
	if (entry)
		entry->value &= ~bit_of(block);
	if (entry && !entry->value)
		map_remove(&set->words, block / 64);
}

static bool is_leak(struct derived *derived, const struct event_batch *batch, size_t row)
{
	const uint64_t block = batch->fields[HEAP_FIELD_BLOCK][row];

	return heap_type_allocates(batch->classes[row]) &&
	       *word_of(&derived->leaked, block) & bit_of(block);
}

struct replay {
	struct derived *derived;
	struct experiment *experiment;
	uint64_t last_block;
	column last_blocks; /* after each chunk */
	struct map rows;    /* stack and class -> one more than the row of the totals */
};

typedef void replay_step(struct replay *replay, struct decoded_batch *decoded);

static void follow_blocks(struct replay *replay, struct decoded_batch *decoded)
{
	const struct event_batch *batch = &decoded->batch;
	struct block_set *live = &replay->derived->leaked;

	for (size_t row = 0; decoded->stack_ids && row < batch->rows; row++) {
		const uint64_t type = batch->classes[row];
		const uint64_t block = batch->fields[HEAP_FIELD_BLOCK][row];

		if (heap_event_breaks(replay->experiment, type, block, &replay->last_block))
			replay->derived->unknown += empty_set(live);
		if (type == HEAP_FREE)
			remove_block(live, block);
		else if (heap_type_allocates(type) &&
			 batch->fields[HEAP_FIELD_OWNER][row] == HEAP_OWNER_PROGRAM)
			*word_of(live, block) |= bit_of(block);
	}
	vector_push(&replay->last_blocks, replay->last_block);
}

static void sum_leaks(struct replay *replay, struct decoded_batch *decoded)
{
	const struct event_batch *batch = &decoded->batch;
	struct derived *derived = replay->derived;

	if (!decoded->stack_ids)
		return;
	stacks_to_indexes(replay->experiment, decoded->stack_ids, batch->rows);
	for (size_t row = 0; row < batch->rows; row++) {
		if (!is_leak(derived, batch, row))
			continue;
		const uint64_t stack = decoded->stack_ids[row], class = batch->classes[row];
		struct map_entry *entry =
			map_insert(&replay->rows, stack * FIELD_MAX_CLASSES + class);

		if (!entry->value) {
			vector_push(&derived->stacks, stack);
			vector_push(&derived->classes, class);
			vector_push(&derived->bytes, 0);
			vector_push(&derived->blocks, 0);
			entry->value = derived->stacks.count;
		}
		derived->bytes.items[entry->value - 1] += batch->fields[HEAP_FIELD_SIZE][row];
		derived->blocks.items[entry->value - 1]++;
	}
}

static void replay_chunks(struct replay *replay, struct data_file *file, const chunk_list *chunks,
			  replay_step *step)
{
	AUTO(read_ahead_destroy)
	struct read_ahead *ahead =
		read_ahead_create(file, replay->experiment, chunks, NEEDS_FIELDS);

	for (size_t i = 0; i < chunks->count && progress_step("Finding leaks", i, chunks->count);
	     i++) {
		struct decoded_batch *decoded = read_ahead_next(ahead);

		if (!decoded->stack_ids)
			replay->experiment->is_damaged = true;
		step(replay, decoded);
	}
}

/* The first chunk whose blocks go up to @block. */
static size_t chunk_of(const column *last_blocks, uint64_t block)
{
	return BISECT(i, 0, last_blocks->count - 1, last_blocks->items[i] < block);
}

static void mark_chunks(const column *last_blocks, uint64_t index, uint64_t word, bool *has_leaks)
{
	if (!word || !last_blocks->count)
		return;
	const size_t last = chunk_of(last_blocks, index * 64 + 63);

	for (size_t i = chunk_of(last_blocks, index * 64); i <= last; i++)
		has_leaks[i] = true;
}

static void keep_chunks_with_leaks(const struct replay *replay, chunk_list *chunks)
{
	const struct block_set *leaked = &replay->derived->leaked;
	AUTO_FREE bool *has_leaks = xcalloc(chunks->count + 1, sizeof(*has_leaks));
	size_t kept = 0;

	mark_chunks(&replay->last_blocks, leaked->open_index, leaked->open_word, has_leaks);
	map_for_each (entry, &leaked->words)
		mark_chunks(&replay->last_blocks, entry->key, entry->value, has_leaks);
	for (size_t i = 0; i < chunks->count; i++)
		if (has_leaks[i])
			chunks->items[kept++] = chunks->items[i];
	chunks->count = kept;
}

static void find_leaks(struct derived *derived, struct experiment *experiment,
		       struct data_file *file)
{
	struct replay replay = { .derived = derived, .experiment = experiment };
	chunk_list chunks = { 0 };

	vector_for_each (chunk, &experiment->event_chunks)
		if (chunk->header.type == CHUNK_EVENTS && chunk->header.kind == derived->heap->id)
			vector_push(&chunks, chunk);
	replay_chunks(&replay, file, &chunks, follow_blocks);
	keep_chunks_with_leaks(&replay, &chunks);
	replay_chunks(&replay, file, &chunks, sum_leaks);
	vector_deinit(&chunks);
	vector_deinit(&replay.last_blocks);
	map_deinit(&replay.rows);
}

struct derived *derived_create(const struct experiment *experiment)
{
	struct derived *derived = NEW(struct derived);

	derived->heap = heap_kind_of(experiment);
	return derived;
}

bool derived_find_leaks(struct derived *derived, struct experiment *experiment,
			struct data_file *file)
{
	if (!derived->heap || derived->is_found)
		return true;
	find_leaks(derived, experiment, file);
	derived->is_found = !progress_is_cancelled();
	if (derived->is_found)
		return true;
	empty_set(&derived->leaked);
	derived->stacks.count = derived->classes.count = 0;
	derived->bytes.count = derived->blocks.count = derived->unknown = 0;
	return false;
}

bool derived_has_leaks(const struct derived *derived)
{
	return derived && derived->stacks.count;
}

uint64_t derived_unknown_blocks(const struct derived *derived)
{
	return derived ? derived->unknown : 0;
}

void derived_destroy(struct derived *derived)
{
	if (!derived)
		return;
	column *const columns[] = { &derived->stacks,	 &derived->classes, &derived->bytes,
				    &derived->blocks,	 &derived->zeros,   &derived->row_bytes,
				    &derived->row_blocks };

	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		vector_deinit(columns[i]);
	map_deinit(&derived->leaked.words);
	free(derived);
}

unsigned derived_needs(const struct derived *derived)
{
	return derived->stacks.count ? NEEDS_FIELDS : 0;
}

static void fill_zeros(struct derived *derived, struct event_batch *batch, unsigned flag)
{
	for (size_t i = 0; i < batch->kind->fields.count; i++) {
		if (!(batch->kind->fields.items[i].flags & flag))
			continue;
		vector_extend(&derived->zeros, batch->rows + 1);
		batch->fields[i] = derived->zeros.items;
	}
}

void derived_fill(struct derived *derived, struct event_batch *batch, bool tells_leaks)
{
	fill_zeros(derived, batch, FIELD_DERIVED);
	if (!tells_leaks || batch->kind != derived->heap || !derived->stacks.count)
		return;
	vector_extend(&derived->row_bytes, batch->rows + 1);
	vector_extend(&derived->row_blocks, batch->rows + 1);
	for (size_t row = 0; row < batch->rows; row++) {
		const bool leaks = is_leak(derived, batch, row);

		derived->row_bytes.items[row] = leaks ? batch->fields[HEAP_FIELD_SIZE][row] : 0;
		derived->row_blocks.items[row] = leaks;
	}
	batch->fields[HEAP_FIELD_LEAKED] = derived->row_bytes.items;
	batch->fields[HEAP_FIELD_LEAKS] = derived->row_blocks.items;
}

void derived_deliver_totals(struct derived *derived, event_receiver *receive, void *context)
{
	struct event_batch batch = { .kind = derived->heap,
				     .rows = derived->stacks.count,
				     .stacks = derived->stacks.items,
				     .classes = derived->classes.items };

	if (!batch.rows)
		return;
	fill_zeros(derived, &batch, FIELD_SUMMED);
	batch.counts = derived->zeros.items;
	batch.fields[HEAP_FIELD_TYPE] = batch.classes;
	batch.fields[HEAP_FIELD_LEAKED] = derived->bytes.items;
	batch.fields[HEAP_FIELD_LEAKS] = derived->blocks.items;
	receive(context, &batch);
}
