#include "config.h"

#include "collector/sources/freshness.h"

#include <inttypes.h>
#include <stdio.h>

#include "collector/base/clock.h"
#include "collector/base/file.h"
#include "collector/base/text.h"

/* A stack may be cut for a reason that no reading will cure. */
#define RETRY_PERIOD (20 * NS_PER_MS)
/* A rebuilt library may come back under the same name and at the same place. */
#define REREAD_PERIOD (250 * NS_PER_MS)

static bool may_be_unloaded(const struct process *process, const struct object *object)
{
	const char *name = path_base(object->path);

	return object->type != OBJECT_ANONYMOUS && object->path[0] == '/' &&
	       !(process->executable && text_equal(object->path, process->executable)) &&
	       !text_starts_with(name, "libc.so") && !text_starts_with(name, "ld-linux");
}

/* One readlink for each of its mappings, where all of /proc/PID/maps would take many times that. */
static bool is_still_mapped(const struct process *process, const struct object *object)
{
	size_t count;
	const struct mapping *mappings = address_space_mappings(process->space, &count);
	char name[sizeof("map_files/-") + 4 * sizeof(uint64_t)];

	for (const struct mapping *mapping = mappings; mapping < mappings + count; mapping++) {
		if (mapping->object != object)
			continue;
		snprintf(name, sizeof(name), "map_files/%" PRIx64 "-%" PRIx64, mapping->start,
			 mapping->end);
		AUTO_FREE char *file = procfs_link(process->pid, name);
		if (file ? !text_starts_with(file, object->path) : errno == ENOENT)
			return false;
	}
	return true;
}

static bool appears_before(const struct unwind_result *walk, size_t index)
{
	for (size_t i = index; i-- > 0;)
		if (walk->frames[i].object == walk->frames[index].object)
			return true;
	return false;
}

static bool looks_stale(const struct process *process, const struct unwind_result *walk,
			uint64_t age)
{
	if (!walk->frames[0].object || (walk->end == UNWIND_NO_RULE && !process->reread_in_vain))
		return true;
	if (walk->end == UNWIND_NO_RULE && age > RETRY_PERIOD)
		return true;
	for (size_t i = 0; i < walk->count; i++) {
		const struct object *object = walk->frames[i].object;

		if (object && !appears_before(walk, i) && may_be_unloaded(process, object) &&
		    (age > REREAD_PERIOD || !is_still_mapped(process, object)))
			return true;
	}
	return false;
}

bool freshness_check(struct process *process, const struct unwind_result *walk)
{
	const uint64_t now = clock_now();
	size_t before, after;

	if (!looks_stale(process, walk, now - process->mappings_read_at))
		return false;
	address_space_mappings(process->space, &before);
	AUTO(error_destroy) struct error *err = address_space_reload(process->space);
	address_space_mappings(process->space, &after);
	process->mappings_read_at = now;
	process->reread_in_vain = walk->end == UNWIND_NO_RULE && before == after;
	return !err;
}
