#include "config.h"

#include "collector/sources/data/regions.h"

#include "collector/base/clock.h"
#include "collector/base/overlay.h"
#include "collector/format/kind_data.h"
#include "collector/sources/memory/segments.h"

/* How long a reading of /proc is believed, and how soon an address outside it may cause another. */
#define READING_LIFE (50 * NS_PER_MS)
#define READING_GAP NS_PER_MS

enum {
	RED_ZONE = 128,
	PAGE = 4096,
	READING_BUDGET = 50, /* one part in so many of a core */
	MAX_SEARCHED_THREADS = 256,
};

struct regions {
	overlay written; /* the values are hashes of what was said */
	segment_list segments;
	struct segment_names names;
	struct map stored_names;
	struct map first_uses; /* the time, by mapping of code */
	uint64_t read_at, next_reading;
	uint64_t main_stack_name;
};

struct region {
	uint64_t fields[REGION_FIELD_END];
	uint32_t thread;
};

void regions_destroy(struct regions *regions)
{
	if (!regions)
		return;
	vector_deinit(&regions->written);
	vector_deinit(&regions->segments);
	segment_names_deinit(&regions->names);
	map_deinit(&regions->stored_names);
	map_deinit(&regions->first_uses);
	free(regions);
}

static struct region region_of(enum region_type type, uint64_t start, uint64_t end, uint32_t thread)
{
	return (struct region){ { [REGION_FIELD_TYPE] = type,
				  [REGION_FIELD_START] = start,
				  [REGION_FIELD_SIZE] = end - start },
				thread };
}

/* A stack that is apart from the last one is another, such as a coroutine's. */
static void widen_stack(struct thread *thread, const struct captured_stack *stack)
{
	const uint64_t low = stack->inner_sp - RED_ZONE, high = stack->outer_sp;

	if (stack->inner_sp < RED_ZONE || high <= low)
		return;
	const bool is_same = low < thread->stack_end && high > thread->stack_start;
	thread->stack_start = is_same ? MIN(thread->stack_start, low) : low;
	thread->stack_end = is_same ? MAX(thread->stack_end, high) : high;
}

static bool has_on_stack(const struct thread *thread, uint64_t address)
{
	return thread && address >= thread->stack_start && address < thread->stack_end;
}

static const struct thread *stack_owner(const struct process *process, const struct thread *thread,
					uint64_t address)
{
	if (has_on_stack(thread, address))
		return thread;
	for (size_t i = 0; i < MIN(process->threads.count, MAX_SEARCHED_THREADS); i++)
		if (has_on_stack(process->threads.items[i], address))
			return process->threads.items[i];
	return NULL;
}

static const struct map_segment *segment_at(struct process *process, uint64_t address,
					    uint64_t time)
{
	struct regions *regions = process->regions;
	const struct map_segment *segment = segments_find(&regions->segments, address);

	if (time <= regions->read_at || (segment && time - regions->read_at < READING_LIFE) ||
	    !process->threads.count)
		return segment;
	const uint64_t start = clock_now();
	if (start < regions->next_reading)
		return segment;

	segment_list present = { 0 };
	segments_read(&present, process->pid, process->threads.items[0]->tid, &regions->names);
	regions->next_reading = start + MAX(READING_GAP, READING_BUDGET * (clock_now() - start));
	if (!present.count)
		return segment;
	vector_deinit(&regions->segments);
	regions->segments = present;
	regions->read_at = start;
	return segments_find(&regions->segments, address);
}

/* Nothing tells of a library that is unloaded, but its code is then gone from /proc. */
static bool is_unloaded(struct process *process, const struct mapping *mapping, uint64_t time)
{
	const struct map_segment *code = segment_at(process, mapping->start, time);
	struct regions *regions = process->regions;
	struct map_entry *first =
		map_insert(&regions->first_uses, mapping->start + mapping->object->index);

	first->value = first->value ?: time;
	if (code && code->access & SEGMENT_EXECUTABLE)
		return false;
	return first->value < regions->read_at && regions->read_at < time;
}

static bool find_object(struct process *process, uint64_t address, uint64_t time,
			struct region *ret)
{
	size_t count, after = 0;
	const struct mapping *mappings = address_space_mappings(process->space, &count);

	while (after < count && mappings[after].start <= address)
		after++;
	/* Only code is in the address space. Data follows it, and some linkers put constants first.
	 */
	for (size_t i = after ? after - 1 : 0; i <= after && i < count; i++) {
		const struct mapping *mapping = &mappings[i];
		const struct object *object = mapping->object;

		if (object->type != OBJECT_ELF || !object->segment_count)
			continue;
		const uint64_t start = mapping->bias + object->segments[0].offset;
		if (address < start || address >= mapping->bias + object->end ||
		    is_unloaded(process, mapping, time))
			continue;
		*ret = region_of(REGION_OBJECT, start, mapping->bias + object->end, NO_THREAD);
		ret->fields[REGION_FIELD_OBJECT] = stacks_store_object(process, object);
		ret->fields[REGION_FIELD_BIAS] = mapping->bias;
		return true;
	}
	return false;
}

static struct region find_region(struct process *process, const struct thread *thread,
				 uint64_t address, uint64_t time)
{
	const struct thread *owner = stack_owner(process, thread, address);
	struct regions *regions = process->regions;
	struct region region;

	if (owner)
		return region_of(REGION_STACK, owner->stack_start, owner->stack_end, owner->id);
	if (find_object(process, address, time, &region))
		return region;

	const struct map_segment *segment = segment_at(process, address, time);
	if (!segment)
		return region_of(REGION_UNKNOWN, address & -(uint64_t)PAGE,
				 (address | (PAGE - 1)) + 1, NO_THREAD);
	if (segment->name == regions->main_stack_name)
		return region_of(REGION_STACK, segment->start, segment->end, process->main_thread);
	region = region_of(REGION_SEGMENT, segment->start, segment->end, NO_THREAD);
	region.fields[REGION_FIELD_NAME] = segment->name;
	segment_names_store(&regions->names, segment->name, &regions->stored_names, process,
			    &region_kind, REGION_FIELD_NAME);
	return region;
}

/* Its bounds are left out, as they change without harm. */
static uint64_t identity_of(const struct region *region)
{
	const uint64_t *fields = region->fields;
	const uint64_t parts[] = { region->thread, fields[REGION_FIELD_TYPE],
				   fields[REGION_FIELD_OBJECT], fields[REGION_FIELD_BIAS],
				   fields[REGION_FIELD_NAME] };

	return fields[REGION_FIELD_TYPE] ? hash_bytes(parts, sizeof(parts)) | 1 : 0;
}

void regions_note(struct process *process, struct thread *thread,
		  const struct captured_stack *stack, uint64_t address, uint64_t time)
{
	if (thread)
		widen_stack(thread, stack);
	if (address < LOWEST_DATA_ADDRESS)
		return;
	if (!process->regions) {
		process->regions = NEW(struct regions);
		process->regions->main_stack_name =
			segment_names_add(&process->regions->names, "[stack]");
	}

	const struct region region = find_region(process, thread, address, time);
	const uint64_t identity = identity_of(&region), start = region.fields[REGION_FIELD_START];
	if (overlay_value(&process->regions->written, address) == identity)
		return;
	overlay_paint(&process->regions->written, start, start + region.fields[REGION_FIELD_SIZE],
		      identity);
	process_add_event(
		process, &region_kind,
		(struct event){ time, region.thread, NO_CPU, EMPTY_STACK, region.fields });
}
