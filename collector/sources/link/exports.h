/* The functions that a process's objects export. */
#pragma once

#include "collector/base/map.h"
#include "collector/object/address_space.h"

/* Remembers each object's table. All zeroes but `space` is an empty one. */
struct exports {
	const struct address_space *space;
	struct map tables; /* by object index */
};

void exports_deinit(struct exports *exports);
/* The address of glibc's function @name in the process, or 0. */
uint64_t exports_find_in_libc(struct exports *exports, const char *name);
uint64_t exports_find_in_runtime(struct exports *exports, const char *name);
/* Whether the file exports the function @name. */
bool exports_file_has(int fd, const char *name);
bool exports_starts_at(struct exports *exports, const struct object *object, uint64_t offset);
/*
 * Whether the code at @offset may belong to one of the functions in @names, which ends in NULL.
 * Helpers have no names in a stripped object, so all between such a function and the next counts.
 */
bool exports_is_near(struct exports *exports, const struct object *object, uint64_t offset,
		     const char *const *names);
