/* The executable mappings of one process. The caller applies changes in the order of time. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "collector/base/error.h"
#include "collector/object/object.h"

/* A mapping as /proc/PID/maps or PERF_RECORD_MMAP2 tells it. */
struct mapping_report {
	uint64_t start, end, file_offset;
	dev_t device;
	ino_t inode;
	const char *path;
	uint64_t inode_generation; /* tells a file from a later one with its inode; 0 if unknown */
};

struct mapping {
	uint64_t start, end;
	uint64_t bias; /* address - bias is the offset in the object */
	struct object *object;
};

struct address_space;

struct address_space *address_space_create(struct object_cache *cache, pid_t pid);
/* What a child starts with. */
struct address_space *address_space_fork(const struct address_space *parent, pid_t pid);
void address_space_destroy(struct address_space *space);

/* Replace every mapping by those in /proc. On an error the old ones stay. */
MUST_CHECK struct error *address_space_reload(struct address_space *space);
/* Add an executable mapping over whatever it overlaps. */
void address_space_map(struct address_space *space, const struct mapping_report *report);

/* These are valid until the space next changes. */
const struct mapping *address_space_find(const struct address_space *space, uint64_t address);
const struct mapping *address_space_mappings(const struct address_space *space, size_t *ret_count);
