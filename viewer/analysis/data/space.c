#include "config.h"

#include "viewer/analysis/data/space.h"

#include <inttypes.h>

#include "collector/base/overlay.h"
#include "collector/base/text.h"
#include "viewer/analysis/data/allocations.h"
#include "viewer/analysis/filter/criteria.h"
#include "viewer/reader/heap_events.h"

enum {
	/* Sources are drained in turn, so a region may be dated a little after an event in it. */
	REGIONS_AHEAD = 64,
};

struct region {
	uint64_t time, order, thread;
	uint64_t fields[REGION_FIELD_END];
	const char *name;
};

/* One experiment's events, regions and heap, gone through together in the order of time. */
struct history {
	struct data_space *space;
	const struct experiment *experiment;
	size_t index;
	VECTOR(struct data_event) events;
	VECTOR(struct region) regions;
	size_t next_event, next_region;
	overlay present; /* the values are positions in `regions`, from 1 */
	struct block_index blocks;
	overlay mapped; /* and these in `mappings` */
	VECTOR(struct indexed_block) mappings;
	uint64_t last_block;
};

static const char *const unknown_names[] = {
	[ACCESS_EXACT] = "<Unknown> (in no known mapping)",
	[ACCESS_OVERWRITTEN] = "<Unknown> (registers overwritten)",
	[ACCESS_BRANCH_TARGET] = "<Unknown> (branch target intervenes)",
	[ACCESS_THREAD_LOCAL] = "<Unknown> (thread-local)",
	[ACCESS_SCATTERED] = "<Unknown> (no single address)",
	[ACCESS_NO_CODE] = "<Unknown> (code not decoded)",
	[DATA_NOT_RECORDED] = "<Unknown> (no address recorded)",
};

static uint64_t key_of(const struct data_event *event)
{
	const uint64_t parts[] = { event->experiment, event->time, event->stack, event->address,
				   event->status };

	return hash_bytes(parts, sizeof(parts));
}

size_t data_space_place(const struct data_space *space, const struct data_event *event)
{
	const struct map_entry *entry = map_find(&space->by_event, key_of(event));

	return entry ? entry->value : 0;
}

char *data_member_name(const struct type_layout *layout, const struct layout_member *member)
{
	return xasprintf("%s.%s", layout->name, member->name);
}

static bool place_matches(const struct data_place *place, const struct name_pattern *pattern)
{
	AUTO_FREE char *member =
		place->member ? data_member_name(place->layout, place->member) : NULL;

	return name_pattern_matches(pattern, place->object->name) ||
	       (place->layout && name_pattern_matches(pattern, place->layout->name)) ||
	       (member && name_pattern_matches(pattern, member));
}

struct error *data_space_match(const struct data_space *space, const char *pattern, bool **ret)
{
	AUTO_FREE bool *set = xcalloc(space->places.count, sizeof(*set));
	struct name_pattern compiled;
	struct error *err = name_pattern_init(&compiled, pattern);

	if (err)
		return err;
	for (size_t i = 0; i < space->places.count; i++)
		set[i] = place_matches(&space->places.items[i], &compiled);
	if ((err = name_pattern_finish(&compiled, memchr(set, true, space->places.count))))
		return err;
	if (!memchr(set, true, space->places.count))
		return error_new(
			"no data object, type or member has that whole name; 'data_objects' and 'data_layout' list them");
	*ret = TAKE(set);
	return NULL;
}

static size_t number_place(struct data_space *space, struct data_position position)
{
	const struct data_place place = {
		position.object, position.layout,
		position.layout ? layout_member_at(position.layout, position.offset) : NULL
	};
	struct map_entry *entry =
		map_insert(&space->place_numbers, hash_bytes(&place, sizeof(place)));

	if (!entry->value) {
		vector_push(&space->places, place);
		entry->value = space->places.count;
	}
	return entry->value - 1;
}

static const struct region *region_at(struct history *history, const struct data_event *event)
{
	const struct region *regions = history->regions.items;
	size_t *next = &history->next_region;

	for (; *next < history->regions.count && regions[*next].time <= event->time; ++*next) {
		const uint64_t *fields = regions[*next].fields;

		overlay_paint(&history->present, fields[REGION_FIELD_START],
			      fields[REGION_FIELD_START] + fields[REGION_FIELD_SIZE], *next + 1);
	}
	const uint64_t position = overlay_value(&history->present, event->address);
	if (position)
		return &regions[position - 1];
	for (size_t i = *next; i < MIN(history->regions.count, *next + REGIONS_AHEAD); i++)
		if (event->address - regions[i].fields[REGION_FIELD_START] <
		    regions[i].fields[REGION_FIELD_SIZE])
			return &regions[i];
	return NULL;
}

static struct module *module_of(const struct history *history, const struct region *region)
{
	const struct map_entry *object =
		map_find(&history->experiment->object_indexes, region->fields[REGION_FIELD_OBJECT]);

	return object ? history->space->catalog.session->modules
				.items[history->index][object->value]
		      : NULL;
}

static struct data_position stack_position(const struct history *history, uint64_t thread)
{
	struct catalog *catalog = &history->space->catalog;
	AUTO_FREE char *name =
		catalog->session->experiments.count > 1
			? xasprintf("Process %zu, Thread %" PRIu64, history->index + 1, thread)
			: xasprintf("Thread %" PRIu64, thread);

	return catalog_named(catalog, DATA_STACK, name);
}

static struct data_position locate(struct history *history, const struct data_event *event)
{
	struct catalog *catalog = &history->space->catalog;
	const uint64_t address = event->address;

	if (!address)
		return catalog_named(catalog, DATA_UNKNOWN, unknown_names[event->status]);
	const struct indexed_block *block = block_index_find(&history->blocks, address);
	if (block)
		return allocation_position(catalog, DATA_HEAP, history->index, block, address);

	const struct region *region = region_at(history, event);
	const uint64_t type = region ? region->fields[REGION_FIELD_TYPE] : REGION_UNKNOWN;
	if (type == REGION_STACK)
		return stack_position(history, region->thread);
	const uint64_t mapping = overlay_value(&history->mapped, address);
	if (mapping)
		return allocation_position(catalog, DATA_MAPPING, history->index,
					   &history->mappings.items[mapping - 1], address);
	if (type == REGION_OBJECT && module_of(history, region))
		return catalog_static(catalog, module_of(history, region),
				      address - region->fields[REGION_FIELD_BIAS]);

	const char *segment = event->segment ?: type == REGION_SEGMENT ? region->name : NULL;
	return segment ? catalog_named(catalog, DATA_SEGMENT, segment)
		       : catalog_named(catalog, DATA_UNKNOWN, unknown_names[ACCESS_EXACT]);
}

/*
 * The pointer that the instruction went through tells the member even without an address. Beyond
 * its one structure there may be anything, and a declared type knows of what encloses it.
 */
static void consult_pointer(struct history *history, const struct data_event *event,
			    struct data_position *position)
{
	if (!event->base || (position->layout && position->object->class == DATA_VARIABLE))
		return;
	const struct type_layout *layout = catalog_pointee(&history->space->catalog, history->index,
							   event->stack, (unsigned)event->base - 1);
	if (layout && event->offset < layout->size &&
	    (!position->layout || layout->size >= position->layout->size)) {
		position->layout = layout;
		position->offset = event->offset;
	}
}

static void place_events_before(struct history *history, uint64_t time)
{
	for (; history->next_event < history->events.count; history->next_event++) {
		const struct data_event *event = &history->events.items[history->next_event];

		if (event->time >= time && time != UINT64_MAX)
			return;
		struct data_position position = locate(history, event);
		consult_pointer(history, event, &position);
		map_insert(&history->space->by_event, key_of(event))->value =
			number_place(history->space, position);
	}
}

static void take_heap(void *context, const struct event_batch *batch)
{
	struct history *history = context;

	for (size_t row = 0; row < batch->rows && history->next_event < history->events.count;
	     row++) {
		const uint64_t type = batch->fields[HEAP_FIELD_TYPE][row];
		const struct indexed_block block = { batch->fields[HEAP_FIELD_ADDRESS][row],
						     batch->fields[HEAP_FIELD_SIZE][row],
						     batch->stacks[row] };

		place_events_before(history, batch->times[row]);
		if (heap_event_breaks(history->experiment, type,
				      batch->fields[HEAP_FIELD_BLOCK][row], &history->last_block)) {
			block_index_deinit(&history->blocks);
			history->mapped.count = 0;
		}
		if (heap_type_allocates(type))
			block_index_add(&history->blocks, block);
		if (type == HEAP_FREE)
			block_index_remove(&history->blocks, block.start, block.size);
		if (type == HEAP_MMAP)
			vector_push(&history->mappings, block);
		if (type == HEAP_MMAP || type == HEAP_MUNMAP)
			overlay_paint(&history->mapped, block.start, block.start + block.size,
				      type == HEAP_MMAP ? history->mappings.count : 0);
	}
}

static void take_events(void *context, const struct event_batch *batch)
{
	struct history *history = context;
	const struct data_fields fields = data_fields_of(batch->kind);

	for (size_t row = 0; row < batch->rows; row++)
		vector_push(&history->events, data_event_at(&fields, batch, history->index, row));
}

static void take_regions(void *context, const struct event_batch *batch)
{
	struct history *history = context;

	for (size_t row = 0; row < batch->rows; row++) {
		struct region region = { batch->times[row], history->regions.count,
					 .thread = batch->threads[row] };

		for (size_t i = 0; i < REGION_FIELD_END; i++)
			region.fields[i] = batch->fields[i] ? batch->fields[i][row] : 0;
		region.name = map_get(&batch->kind->fields.items[REGION_FIELD_NAME].value_texts,
				      region.fields[REGION_FIELD_NAME]);
		vector_push(&history->regions, region);
	}
}

static int events_by_time(const void *left, const void *right)
{
	const struct data_event *a = left, *b = right;

	return COMPARE(a->time, b->time);
}

static int regions_by_time(const void *left, const void *right)
{
	const struct region *a = left, *b = right;

	return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->order, b->order);
}

static void history_deinit(struct history *history)
{
	vector_deinit(&history->events);
	vector_deinit(&history->regions);
	vector_deinit(&history->present);
	block_index_deinit(&history->blocks);
	vector_deinit(&history->mapped);
	vector_deinit(&history->mappings);
}

static struct error *add_experiment(struct data_space *space, size_t index)
{
	struct experiment *experiment = space->catalog.session->experiments.items[index];
	AUTO_DEINIT(history_deinit) struct history history = { space, experiment, .index = index };
	struct error *err = NULL;

	vector_for_each (kind, &experiment->kinds) {
		const struct event_request request = { EVENTS_EACH, NEEDS_ALL, .only = kind };

		if (kind_has_addresses(kind))
			err = events_read_some(experiment, &request, take_events, &history);
		else if (kind_is(kind, &region_kind))
			err = events_read_some(experiment, &request, take_regions, &history);
		if (err)
			return err;
	}
	vector_sort(&history.events, events_by_time);
	vector_sort(&history.regions, regions_by_time);
	if (history.events.count && heap_kind_of(experiment) &&
	    (err = heap_events_read(experiment, NEEDS_TIMES, take_heap, &history)))
		return err;
	place_events_before(&history, UINT64_MAX);
	return NULL;
}

struct error *data_space_of(const struct session *session, const struct data_space **ret)
{
	if (!session->criteria->data_space) {
		struct data_space *space = NEW(struct data_space);

		space->catalog.session = session;
		number_place(space, catalog_named(&space->catalog, DATA_UNKNOWN,
						  unknown_names[DATA_NOT_RECORDED]));
		for (size_t i = 0; i < session->experiments.count; i++) {
			struct error *err = add_experiment(space, i);

			if (err) {
				data_space_destroy(space);
				return err;
			}
		}
		session->criteria->data_space = space;
	}
	*ret = session->criteria->data_space;
	return NULL;
}

void data_space_destroy(struct data_space *space)
{
	if (!space)
		return;
	catalog_deinit(&space->catalog);
	vector_deinit(&space->places);
	map_deinit(&space->place_numbers);
	map_deinit(&space->by_event);
	free(space);
}
