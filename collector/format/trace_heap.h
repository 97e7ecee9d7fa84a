/* What the runtime tells the agent of the heap. A body is the leading words that its type uses. */
#pragma once

#include <stdint.h>

#define HEAP_BUILT_IN \
	"has its own allocator built in, and only one in a shared library can be traced"

enum heap_start {
	HEAP_START_FORKED, /* it has older blocks, but the hooks have always been in */
	HEAP_START_FIRST,  /* it has allocated nothing so far */
	HEAP_START_LATE,   /* it has run without the hooks, and may hold pointers past them */
};

enum heap_call {
	HEAP_CALL_START,     /* `address` is an enum heap_start */
	HEAP_CALL_LOSS,	     /* `address` records before this one were lost */
	HEAP_CALL_ALLOCATED, /* `address` is 0 for a failure */
	HEAP_CALL_FREEING,
	HEAP_CALL_FREEING_STACK, /* the address is in the stack of the main thread */
	HEAP_CALL_RESIZING,
	HEAP_CALL_RESIZED, /* `other` is the old address */
	HEAP_CALL_MAPPED,
	HEAP_CALL_UNMAPPED, /* `other` is when the call began, in ticks */
	HEAP_CALL_COUNT,
};

struct heap_call_body {
	uint64_t address, size, other;
};

static inline unsigned heap_call_size(enum heap_call call)
{
	switch (call) {
	case HEAP_CALL_ALLOCATED:
	case HEAP_CALL_MAPPED:
		return 2 * sizeof(uint64_t);
	case HEAP_CALL_RESIZED:
	case HEAP_CALL_UNMAPPED:
		return 3 * sizeof(uint64_t);
	default:
		return sizeof(uint64_t);
	}
}
