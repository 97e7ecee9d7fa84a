#include "config.h"

#include "viewer/reader/stacks.h"

#include "viewer/reader/data_file.h"

enum {
	LOST_FRAME = 0,
	TRUNCATED_FRAME = 1,
	NO_INDEX = INT32_MAX,
};

/* Ids only grow. Without damage they make one range. */
static bool ranges_add(id_ranges *ranges, const struct chunk_header *header, size_t first_index)
{
	struct id_range *last = ranges->count ? &vector_last(ranges) : NULL;

	if (first_index + header->count >= NO_INDEX ||
	    (last && header->first < last->first_id + last->count))
		return false;
	if (last && header->first == last->first_id + last->count)
		last->count += header->count;
	else
		vector_push(ranges, (struct id_range){ header->first, first_index, header->count });
	return true;
}

static uint32_t ranges_find(const id_ranges *ranges, uint64_t id)
{
	for (size_t low = 0, high = ranges->count; low < high;) {
		const size_t middle = (low + high) / 2;
		const struct id_range *range = &ranges->items[middle];

		if (id < range->first_id)
			high = middle;
		else if (id - range->first_id >= range->count)
			low = middle + 1;
		else
			return range->first_index + (uint32_t)(id - range->first_id);
	}
	return NO_INDEX;
}

void stacks_init(struct experiment *experiment)
{
	vector_push(&experiment->frames, (struct frame){ .offset = ARTIFICIAL_UNKNOWN });
	vector_push(&experiment->frames, (struct frame){ .offset = ARTIFICIAL_TRUNCATED });
	vector_extend(&experiment->stacks, LOST_STACK + 1);
	experiment->stacks.items[LOST_CALLERS_STACK].frame = TRUNCATED_FRAME;
	experiment->stacks.items[LOST_STACK].frame = LOST_FRAME;
}

void stacks_deinit(struct experiment *experiment)
{
	vector_deinit(&experiment->frames);
	vector_deinit(&experiment->stacks);
	vector_deinit(&experiment->frame_ids);
	vector_deinit(&experiment->stack_ids);
}

bool frames_read(struct experiment *experiment, struct cursor payload,
		 const struct chunk_header *header)
{
	AUTO_DEINIT(columns_deinit) struct columns columns = { 0 };
	bool lost = false;

	if (!columns_decode(&columns, payload, 3, header->count) ||
	    !ranges_add(&experiment->frame_ids, header, experiment->frames.count))
		return false;
	for (size_t row = 0; row < columns.rows; row++) {
		const struct map_entry *object =
			map_find(&experiment->object_indexes, columns_at(&columns, 0)[row]);
		struct frame frame = { .offset = ARTIFICIAL_UNKNOWN };

		if (object)
			frame = (struct frame){ columns_at(&columns, 1)[row], object->value,
						columns_at(&columns, 2)[row] & ~FRAME_IS_LINK };
		lost |= !object;
		vector_push(&experiment->frames, frame);
	}
	if (lost)
		experiment_damage(experiment, "code of lost load objects is shown as <Unknown>");
	return true;
}

/* A link gets its target's index when the first stack has it. False if that is no earlier one. */
static bool resolve_link(struct experiment *experiment, struct frame *frame)
{
	const uint64_t type = frame->offset >> LINK_SHIFT;

	if (frame->object != ARTIFICIAL_OBJECT || !type || type >= LINK_TYPE_END ||
	    frame_link(frame))
		return true;

	const uint32_t id = frame_target(frame);
	const uint32_t index = id ? ranges_find(&experiment->stack_ids, id) : EMPTY_STACK;
	if (index >= experiment->stacks.count)
		return false;
	frame->offset = type << LINK_SHIFT | index;
	frame->flags |= FRAME_IS_LINK;
	return true;
}

bool stacks_read(struct experiment *experiment, struct cursor payload,
		 const struct chunk_header *header)
{
	AUTO_DEINIT(columns_deinit) struct columns columns = { 0 };
	bool lost = false;

	if (header->first == EMPTY_STACK || !columns_decode(&columns, payload, 2, header->count))
		return false;
	const uint64_t *distances = columns_at(&columns, 0), *frames = columns_at(&columns, 1);
	for (size_t row = 0; row < columns.rows; row++)
		if (!distances[row] || distances[row] > header->first + row)
			return false;
	if (!ranges_add(&experiment->stack_ids, header, experiment->stacks.count))
		return false;
	for (size_t row = 0; row < columns.rows; row++) {
		const uint64_t parent_id = header->first + row - distances[row];
		const uint32_t parent =
			parent_id ? ranges_find(&experiment->stack_ids, parent_id) : EMPTY_STACK;
		uint32_t frame = ranges_find(&experiment->frame_ids, frames[row]);

		if (frame != NO_INDEX &&
		    !resolve_link(experiment, &experiment->frames.items[frame]))
			frame = NO_INDEX;
		lost |= parent == NO_INDEX || frame == NO_INDEX;
		vector_push(&experiment->stacks,
			    (struct stack){ parent == NO_INDEX ? LOST_CALLERS_STACK : parent,
					    frame == NO_INDEX ? LOST_FRAME : frame });
	}
	if (lost)
		experiment_damage(experiment,
				  "lost frames are shown as <Unknown> or <Truncated-stack>");
	return true;
}

static uint32_t index_of(struct experiment *experiment, uint64_t id)
{
	const uint32_t index = id ? ranges_find(&experiment->stack_ids, id) : EMPTY_STACK;

	if (index != NO_INDEX)
		return index;
	if (!experiment->has_lost_stacks)
		experiment_damage(experiment, "events of lost stacks are shown as <Unknown>");
	experiment->has_lost_stacks = true;
	return LOST_STACK;
}

void stacks_to_indexes(struct experiment *experiment, uint64_t *ids, size_t count)
{
	/* Unless there is damage, this range has them all. */
	const struct id_range usual = experiment->stack_ids.count ? experiment->stack_ids.items[0]
								  : (struct id_range){ 0 };

	for (size_t i = 0; i < count; i++)
		ids[i] = ids[i] - usual.first_id < usual.count
				 ? ids[i] - usual.first_id + usual.first_index
				 : index_of(experiment, ids[i]);
}
