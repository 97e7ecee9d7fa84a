#include "config.h"

#include "viewer/analysis/heap_choice.h"

#include "viewer/analysis/filter/criteria.h"
#include "viewer/analysis/scan.h"

static uint64_t hash_of(const struct event_batch *batch, size_t row)
{
	const uint64_t parts[] = {
		batch->times[row],
		batch->threads[row],
		batch->stacks[row],
		batch->fields[HEAP_FIELD_TYPE][row],
		batch->fields[HEAP_FIELD_SIZE][row],
		batch->fields[HEAP_FIELD_ADDRESS][row],
	};

	return hash_bytes(parts, sizeof(parts));
}

static void note(void *context, const struct event_batch *batch)
{
	struct heap_choice *choice = context;

	for (size_t row = 0; row < batch->rows; row++) {
		const uint64_t type = batch->fields[HEAP_FIELD_TYPE][row];
		const uint64_t number = batch->fields[HEAP_FIELD_BLOCK][row];

		if (heap_type_allocates(type) || type == HEAP_MMAP)
			map_insert(&choice->blocks, number / 64)->value |= UINT64_C(1)
									   << number % 64;
		else if (heap_type_is_error(type))
			map_insert(&choice->errors, hash_of(batch, row));
	}
}

struct error *heap_choose(const struct session *session, size_t index, struct heap_choice *ret)
{
	const struct kind *kind = heap_kind_of(session->experiments.items[index]);
	AUTO_FREE char *filter = criteria_summary(session);

	*ret = (struct heap_choice){ .takes_all = !filter };
	return filter && kind ? scan_whole_events(session, index, kind, note, ret) : NULL;
}

void heap_choice_deinit(struct heap_choice *choice)
{
	map_deinit(&choice->blocks);
	map_deinit(&choice->errors);
}

bool heap_choice_has_error(const struct heap_choice *choice, const struct event_batch *batch,
			   size_t row)
{
	return choice->takes_all || map_find(&choice->errors, hash_of(batch, row));
}
