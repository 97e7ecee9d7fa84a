/* How an address space gets its objects. */
#pragma once

#include "collector/base/map.h"
#include "collector/object/address_space.h"

/* The object that @report maps in process @pid, or NULL for generated code. */
struct object *object_cache_find(struct object_cache *cache, pid_t pid,
				 const struct mapping_report *report);
/* A new object for the generated code of one process. */
struct object *object_cache_add_anonymous(struct object_cache *cache);
/* A new object for a file that no process is known to map. It takes over @fd, which may be -1. */
struct object *object_cache_add_file(struct object_cache *cache, int fd, const char *path);

/* From now on the generated code of all processes is one object. */
void object_cache_share_anonymous(struct object_cache *cache);
/*
 * Close and free the objects whose index is no key of @used, and say whether there were any. The
 * others then get new indexes, so nothing else may be kept by index.
 */
bool object_cache_keep_only(struct object_cache *cache, const struct map *used);
