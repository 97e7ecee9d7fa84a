/* What OpenMP threads did. Each event repeats a part of a clock event, with that event's stack. */
#pragma once

#include "collector/format/kinds.h"

extern const struct kind_spec openmp_kind;

enum openmp_field {
	OPENMP_FIELD_STATE,
	OPENMP_FIELD_DURATION,
	OPENMP_FIELD_MASTER, /* the duration again for the main thread, and 0 for others */
	OPENMP_FIELD_COUNT,
};

/* Each but the first has an artificial function, in this order. */
enum openmp_state {
	OPENMP_WORK = 0,
	OPENMP_OVERHEAD = 1,
	OPENMP_REDUCTION = 2,
	OPENMP_IDLE = 3,
	OPENMP_BARRIER = 4, /* of a sort that the runtime does not tell */
	OPENMP_IMPLICIT_BARRIER = 5,
	OPENMP_EXPLICIT_BARRIER = 6,
	OPENMP_TASKWAIT = 7,
	OPENMP_LOCK_WAIT = 8,
	OPENMP_CRITICAL_WAIT = 9,
	OPENMP_ORDERED_WAIT = 10,
	OPENMP_ATOMIC_WAIT = 11,
	OPENMP_STATE_COUNT,
};

static inline enum artificial_function openmp_function_of(enum openmp_state state)
{
	return (enum artificial_function)(ARTIFICIAL_OPENMP_OVERHEAD + (state - OPENMP_OVERHEAD));
}

static inline bool openmp_is_state_function(uint64_t offset)
{
	return offset >= ARTIFICIAL_OPENMP_OVERHEAD && offset <= ARTIFICIAL_OPENMP_ATOMIC_WAIT;
}

/* Whether @path, which may be NULL, is that of LLVM's, Intel's or GCC's runtime. */
bool openmp_is_runtime(const char *path);
/* GCC's, which has no interface for tools. */
bool openmp_is_libgomp(const char *path);
