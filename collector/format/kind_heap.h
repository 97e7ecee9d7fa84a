/*
 * Heap events. The agent has matched every release to its block, so a reader meets no surprise:
 * the events are in the order in which they happened, a release follows its allocation, and errors
 * are events of their own. doc/format.md has the details.
 */
#pragma once

#include "collector/format/kinds.h"

extern const struct kind_spec heap_kind;

/* A setting, which a process has if it had run untraced when heap tracing began. */
#define HEAP_LATE_SETTING "heaptrace late"

enum heap_field {
	HEAP_FIELD_TYPE,
	HEAP_FIELD_SIZE, /* as asked for; a release repeats it */
	HEAP_FIELD_ADDRESS,
	HEAP_FIELD_BLOCK, /* blocks and mappings are numbered together, from 1, as they are made */
	HEAP_FIELD_OWNER,
	/* The reader fills these in, on the allocation of a block that the program never freed. */
	HEAP_FIELD_LEAKED, /* its size */
	HEAP_FIELD_LEAKS,  /* 1 */
	HEAP_FIELD_COUNT,
};

enum heap_type {
	HEAP_MALLOC = 0,
	HEAP_FREE = 1,	  /* in a pause it has no stack */
	HEAP_REALLOC = 2, /* an allocation; the old block has had a HEAP_FREE */
	HEAP_MMAP = 3,
	HEAP_MUNMAP = 4, /* all or a part of the one mapping that it names */
	HEAP_GAP = 5,	 /* what is live has an unknown fate: no leak, and never named again */
	HEAP_DOUBLE_FREE = 6,
	HEAP_BAD_FREE = 7,
	HEAP_FAILED = 8,
	/* These follow an error, with its time and thread, only to give it further stacks. */
	HEAP_WAS_ALLOCATED = 9,
	HEAP_WAS_FREED = 10,
};

enum heap_owner {
	HEAP_OWNER_PROGRAM = 0,
	HEAP_OWNER_RUNTIME = 1, /* libc, the loader or libstdc++ keeps it for itself: no leak */
};

static inline bool heap_type_allocates(uint64_t type)
{
	return type == HEAP_MALLOC || type == HEAP_REALLOC;
}
