#include "config.h"

#include "collector/object/address_space.h"

#include "collector/base/vector.h"
#include "collector/object/object_cache.h"
#include "collector/object/proc_maps.h"

struct address_space {
	struct object_cache *cache;
	pid_t pid;
	VECTOR(struct mapping) mappings; /* by address, without overlaps */
	struct object *anonymous;	 /* made when first needed */
};

struct address_space *address_space_create(struct object_cache *cache, pid_t pid)
{
	struct address_space *space = NEW(struct address_space);

	space->cache = cache;
	space->pid = pid;
	return space;
}

struct address_space *address_space_fork(const struct address_space *parent, pid_t pid)
{
	struct address_space *space = address_space_create(parent->cache, pid);

	vector_for_each (mapping, &parent->mappings)
		vector_push(&space->mappings, *mapping);
	return space;
}

void address_space_destroy(struct address_space *space)
{
	if (!space)
		return;
	vector_deinit(&space->mappings);
	free(space);
}

/* The index of the first mapping that ends after @address. */
static size_t first_after(const struct address_space *space, uint64_t address)
{
	return BISECT(i, 0, space->mappings.count, space->mappings.items[i].end <= address);
}

static bool is_loaded_at(const struct address_space *space, const struct object *object,
			 uint64_t bias)
{
	if (object->is_fixed)
		return !bias;
	for (size_t i = 0; i < object->segment_count; i++) {
		const struct mapping *other =
			address_space_find(space, bias + object->segments[i].offset);

		if (other && other->object == object && other->bias == bias)
			return true;
	}
	return false;
}

/*
 * lld and mold start several segments within one page of the file, so the file offset alone
 * does not say which one is mapped. Take the one that fits best.
 */
static uint64_t find_bias(const struct address_space *space, const struct object *object,
			  const struct mapping_report *report)
{
	const uint64_t page_mask = (uint64_t)getpagesize() - 1;
	const uint64_t file_end = report->file_offset + (report->end - report->start);
	const uint64_t file_bias = report->start - report->file_offset;
	uint64_t best = file_bias;
	int best_fit = -1;

	for (size_t i = 0; i < object->segment_count; i++) {
		const struct segment *segment = &object->segments[i];
		const uint64_t start = segment->file_offset & ~page_mask;
		const uint64_t end =
			(segment->file_offset + segment->file_size + page_mask) & ~page_mask;
		const uint64_t bias = file_bias + segment->file_offset - segment->offset;

		if (report->file_offset >= end || file_end <= start)
			continue;
		const int fit = 8 * segment->is_executable + 4 * is_loaded_at(space, object, bias) +
				2 * (start == report->file_offset) + (end == file_end);

		if (fit > best_fit) {
			best_fit = fit;
			best = bias;
		}
	}
	return best;
}

static void insert(struct address_space *space, struct mapping mapping)
{
	vector_reserve(&space->mappings, space->mappings.count + 2);
	struct mapping *items = space->mappings.items, pieces[3];
	const size_t first = first_after(space, mapping.start), count = space->mappings.count;
	size_t last = first, piece_count = 0;

	while (last < count && items[last].start < mapping.end)
		last++;
	if (first < last && items[first].start < mapping.start) {
		pieces[piece_count] = items[first];
		pieces[piece_count++].end = mapping.start;
	}
	pieces[piece_count++] = mapping;
	if (first < last && items[last - 1].end > mapping.end) {
		pieces[piece_count] = items[last - 1];
		pieces[piece_count++].start = mapping.end;
	}
	memmove(items + first + piece_count, items + last, (count - last) * sizeof(*items));
	memcpy(items + first, pieces, piece_count * sizeof(*items));
	space->mappings.count = count - (last - first) + piece_count;
}

static void map_through(struct address_space *space, pid_t reader,
			const struct mapping_report *report)
{
	struct mapping mapping = { .start = report->start, .end = report->end };

	if (report->start >= report->end)
		return;
	mapping.object = object_cache_find(space->cache, reader, report);
	if (mapping.object) {
		mapping.bias = find_bias(space, mapping.object, report);
	} else {
		if (!space->anonymous)
			space->anonymous = object_cache_add_anonymous(space->cache);
		mapping.object = space->anonymous;
	}
	insert(space, mapping);
}

void address_space_map(struct address_space *space, const struct mapping_report *report)
{
	map_through(space, space->pid, report);
}

struct error *address_space_reload(struct address_space *space)
{
	AUTO_DEINIT(proc_maps_deinit) struct proc_maps maps = { 0 };
	struct error *err = proc_maps_read(space->pid, &maps);

	if (err)
		return err;
	space->mappings.count = 0;
	vector_for_each (line, &maps.lines)
		if (line->is_executable)
			map_through(space, maps.reader, &line->report);
	return NULL;
}

const struct mapping *address_space_find(const struct address_space *space, uint64_t address)
{
	const size_t index = first_after(space, address);

	if (index == space->mappings.count || space->mappings.items[index].start > address)
		return NULL;
	return &space->mappings.items[index];
}

const struct mapping *address_space_mappings(const struct address_space *space, size_t *ret_count)
{
	*ret_count = space->mappings.count;
	return space->mappings.items;
}
