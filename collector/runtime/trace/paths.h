/*
 * Recognises a stack that has been walked before, by the words that the walk went by. These are
 * kept in runs, innermost first. Where two stacks part, the other word leads to another run.
 */
#pragma once

#include "collector/runtime/trace/cells.h"
#include "collector/runtime/trace/trace.h"

#define NO_STACK UINT32_MAX

enum {
	PATH_WORDS = 1 << 19,
	PATH_SLOT_BITS = 16,
	/* No slot: the value is the stack's number. */
	PATH_END = (1 << PATH_SLOT_BITS) - 1,
};

/* A word that a walk went by. */
struct proof {
	const uint64_t *slot;
	uint64_t value;
};

/* Comes before the first run of a call site. Its `fp` is 0 if that does not matter. */
struct path_start {
	struct trace_caller caller;
	uint64_t run[];
};

struct paths {
	struct cells *forks; /* by the value found and the word's index; index 0 for starts */
	uint32_t used;
	/* Paths hold only for a thread's own stack that ends here, and for this depth. */
	uint32_t depth;
	uint64_t top;
	uint64_t words[PATH_WORDS]; /* a value, and its slot in words from sp */
};

/* False if there is no memory. */
bool paths_clear(struct paths *paths);
/* @proofs come outermost first. */
void paths_add(struct paths *paths, const struct trace_caller *caller, bool needs_fp,
	       const struct proof *proofs, size_t count, uint32_t stack);

static inline uint64_t paths_key(const struct trace_caller *caller)
{
	return (caller->pc ^ caller->sp << 20 ^ (uint64_t)caller->function << 8) | UINT64_C(1)
											   << 63;
}

static inline bool paths_start_here(const struct path_start *start,
				    const struct trace_caller *caller)
{
	return start->caller.pc == caller->pc && start->caller.sp == caller->sp &&
	       start->caller.function == caller->function &&
	       (!start->caller.fp || start->caller.fp == caller->fp);
}

/* The stack's number, or NO_STACK. */
static inline uint32_t paths_find(const struct paths *paths, const struct trace_caller *caller)
{
	const struct cell *fork = cells_probe(paths->forks, paths_key(caller), 0);
	const struct path_start *start = (const void *)&paths->words[fork->value];
	const uint64_t *sp = (const uint64_t *)caller->sp;

	if (!fork->address || !paths_start_here(start, caller))
		return NO_STACK;
	for (const uint64_t *word = start->run;;) {
		const uint16_t slot = (uint16_t)*word;

		if (slot == PATH_END)
			return (uint32_t)(*word >> PATH_SLOT_BITS);

		const uint64_t value = sp[slot];
		if (__builtin_expect(value == *word >> PATH_SLOT_BITS, true)) {
			word++;
			continue;
		}
		fork = cells_probe(paths->forks, value, (uint32_t)(word - paths->words));
		if (!fork->address)
			return NO_STACK;
		word = &paths->words[fork->value];
	}
}
