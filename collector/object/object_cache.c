#include "config.h"

#include "collector/object/object_cache.h"

#include <sys/stat.h>

#include "collector/base/clock.h"
#include "collector/base/map.h"
#include "collector/base/text.h"
#include "collector/base/vector.h"
#include "collector/object/elf_file.h"
#include "collector/object/locate.h"

static const char deleted_suffix[] = " (deleted)";

struct cached_object {
	struct object object; /* first, so that each leads to the other */
	dev_t device;	      /* as mappings report them */
	ino_t inode;
	uint64_t generation;
	struct stat status; /* of the descriptor, when it was opened */
	pid_t tried_pid;    /* OBJECT_UNREADABLE: the last process that it was sought through */
};

struct object_cache {
	VECTOR(struct cached_object *) objects;
	struct map by_identity; /* the newest object of each device, inode and path */
	struct object *vdso, *shared_anonymous;
};

static uint64_t ns_from_timespec(struct timespec time)
{
	return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_nsec;
}

static void forget_contents(struct object *object)
{
	close_and_reset(&object->fd);
	free(object->segments);
	*object = (struct object){ .type = OBJECT_UNREADABLE, .fd = -1 };
}

/* Takes @fd, which may be -1. */
static struct cached_object describe(int fd)
{
	struct cached_object cached = { .object = { .type = OBJECT_ELF, .fd = fd } };

	if (fd >= 0 && !fstat(fd, &cached.status)) {
		cached.object.size = (uint64_t)cached.status.st_size;
		cached.object.mtime = ns_from_timespec(cached.status.st_mtim);
		if (elf_file_describe(&cached.object))
			return cached;
	}
	forget_contents(&cached.object);
	return cached;
}

static struct cached_object *add(struct object_cache *cache, struct cached_object described,
				 const char *path)
{
	struct cached_object *cached = NEW(struct cached_object);

	*cached = described;
	cached->object.index = (uint32_t)cache->objects.count;
	cached->object.path = xstrdup(path);
	vector_push(&cache->objects, cached);
	return cached;
}

bool object_is_intact(const struct object *object)
{
	const struct cached_object *cached = (const struct cached_object *)object;
	struct stat now;

	if (object->type != OBJECT_ELF || fstat(object->fd, &now) ||
	    (uint64_t)now.st_size != object->size)
		return false;
	if (ns_from_timespec(now.st_ctim) == ns_from_timespec(cached->status.st_ctim))
		return true;
	/* Unlinked, renamed or touched, or else rewritten, perhaps with its old time put back. */
	if (!object->build_id_size)
		return ns_from_timespec(now.st_mtim) == object->mtime;
	struct object fresh = { .fd = object->fd, .size = object->size };
	const bool same = elf_file_describe(&fresh) &&
			  !memcmp(fresh.build_id, object->build_id, sizeof(fresh.build_id));

	free(fresh.segments);
	return same;
}

/* Snapshots of a btrfs volume report the same device and inode for files that may differ. */
static bool is_in_other_volume(const struct cached_object *cached, pid_t pid)
{
	if (cached->object.is_rebuilt || cached->status.st_dev == cached->device)
		return false;
	AUTO_FREE char *path = xasprintf("/proc/%d/root%s", pid, cached->object.path);
	struct stat seen;

	return !stat(path, &seen) && seen.st_ino == cached->status.st_ino &&
	       ns_from_timespec(seen.st_mtim) != cached->object.mtime &&
	       seen.st_dev != cached->status.st_dev;
}

static bool is_reported(const struct cached_object *cached, const struct mapping_report *report,
			const char *path)
{
	return cached->device == report->device && cached->inode == report->inode &&
	       text_equal(cached->object.path, path) &&
	       (!cached->generation || !report->inode_generation ||
		cached->generation == report->inode_generation);
}

static bool is_current(const struct cached_object *cached, pid_t pid,
		       const struct mapping_report *report)
{
	/* Only an open file keeps its inode from being used again. */
	if (cached->object.type != OBJECT_ELF)
		return cached->tried_pid == pid;
	if (cached->object.is_rebuilt)
		return cached->tried_pid == pid || (cached->generation && report->inode_generation);
	return object_is_intact(&cached->object) && !is_in_other_volume(cached, pid);
}

static struct cached_object open_mapped(pid_t pid, const struct mapping_report *report,
					const char *path)
{
	const int fd = locate_file(pid, report, path);
	struct cached_object cached = describe(fd >= 0 ? fd : locate_in_memory(pid, report));

	cached.object.is_rebuilt = fd < 0 && cached.object.type == OBJECT_ELF;
	cached.object.first_user = pid;
	cached.device = report->device;
	cached.inode = report->inode;
	cached.generation = report->inode_generation;
	cached.tried_pid = pid;
	return cached;
}

static bool same_contents(const struct object *a, const struct object *b)
{
	if (a->type != OBJECT_ELF || b->type != OBJECT_ELF)
		return a->type == b->type;
	return a->is_rebuilt && b->is_rebuilt && a->build_id_size &&
	       !memcmp(a->build_id, b->build_id, sizeof(a->build_id));
}

static struct object *find_file(struct object_cache *cache, pid_t pid,
				const struct mapping_report *report, const char *path)
{
	const uint64_t identity[] = { report->device, report->inode,
				      hash_bytes(path, strlen(path)) };
	struct map_entry *entry =
		map_insert(&cache->by_identity, hash_bytes(identity, sizeof(identity)));
	struct cached_object *known = entry->pointer;

	if (known && !is_reported(known, report, path))
		known = NULL;
	if (known && is_current(known, pid, report))
		return &known->object;
	struct cached_object opened = open_mapped(pid, report, path);

	if (known && same_contents(&known->object, &opened.object)) {
		forget_contents(&opened.object);
		known->tried_pid = pid;
		return &known->object;
	}
	entry->pointer = known = add(cache, opened, path);
	return &known->object;
}

static bool is_anonymous(const char *path)
{
	if (text_equal(path, "[vdso]") || text_equal(path, "[vsyscall]"))
		return false;
	return path[0] != '/' || text_equal(path, "//anon") || text_equal(path, "/dev/zero") ||
	       text_equal(path, "/anon_hugepage") || text_starts_with(path, "/SYSV");
}

struct object *object_cache_find(struct object_cache *cache, pid_t pid,
				 const struct mapping_report *report)
{
	AUTO_FREE char *path = xstrdup(report->path ? report->path : "");

	if (text_ends_with(path, deleted_suffix))
		path[strlen(path) - strlen(deleted_suffix)] = '\0';
	if (is_anonymous(path))
		return NULL;
	/* A 32-bit process has another vDSO, which stays unreadable. */
	if (text_equal(path, "[vdso]") && report->start > UINT32_MAX) {
		if (!cache->vdso)
			cache->vdso = &add(cache, describe(locate_vdso()), path)->object;
		return cache->vdso;
	}
	struct object *object = find_file(cache, pid, report, path);

	/* Compilers that never have a page both writable and executable map a memfd twice. */
	return object->type != OBJECT_ELF && text_starts_with(path, "/memfd:") ? NULL : object;
}

struct object *object_cache_add_anonymous(struct object_cache *cache)
{
	const struct cached_object anonymous = { .object = { .type = OBJECT_ANONYMOUS, .fd = -1 } };

	return cache->shared_anonymous ?: &add(cache, anonymous, "[anon]")->object;
}

void object_cache_share_anonymous(struct object_cache *cache)
{
	cache->shared_anonymous = object_cache_add_anonymous(cache);
}

static void release(struct cached_object *cached)
{
	free(cached->object.path);
	forget_contents(&cached->object);
	free(cached);
}

static bool is_kept(const struct object_cache *cache, const struct cached_object *cached,
		    const struct map *used)
{
	return &cached->object == cache->vdso || &cached->object == cache->shared_anonymous ||
	       map_find(used, cached->object.index);
}

bool object_cache_keep_only(struct object_cache *cache, const struct map *used)
{
	const size_t count = cache->objects.count;
	struct map by_identity = { 0 };

	map_for_each (entry, &cache->by_identity)
		if (is_kept(cache, entry->pointer, used))
			map_insert(&by_identity, entry->key)->pointer = entry->pointer;
	map_deinit(&cache->by_identity);
	cache->by_identity = by_identity;
	cache->objects.count = 0;
	for (size_t i = 0; i < count; i++) {
		struct cached_object *cached = cache->objects.items[i];

		if (is_kept(cache, cached, used)) {
			cached->object.index = (uint32_t)cache->objects.count;
			cache->objects.items[cache->objects.count++] = cached;
		} else {
			release(cached);
		}
	}
	return cache->objects.count < count;
}

struct object_cache *object_cache_create(void)
{
	return NEW(struct object_cache);
}

void object_cache_destroy(struct object_cache *cache)
{
	if (!cache)
		return;
	vector_for_each (cached, &cache->objects)
		release(*cached);
	vector_deinit(&cache->objects);
	map_deinit(&cache->by_identity);
	free(cache);
}

struct object *object_cache_add_file(struct object_cache *cache, int fd, const char *path)
{
	return &add(cache, describe(fd), path)->object;
}
