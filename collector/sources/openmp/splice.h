/*
 * Joins a thread's stack to the code that opened its parallel region or created its task. The
 * thread's own frames are all kept: doc/format.md says how links among them tell the rest.
 */
#pragma once

#include "collector/format/kind_openmp.h"
#include "collector/sources/process.h"

/* A region or task as one thread runs it. Equal ones are shared, and all last as the splicer. */
struct context {
	const struct context *outer; /* what the thread was running before; NULL for serial code */
	stack_id region, task;	     /* the stacks that opened and created them, or EMPTY_STACK */
	stack_id callers;	     /* what its body continues into, as the user sees it */
	stack_id trunk; /* the same, without the creators after the last generation that is kept */
	stack_id entry; /* the thread's own stack, up to its call of the runtime for this */
	uint32_t generation; /* how many creators `trunk` has */
	uint32_t id;	     /* follows from all the above */
};

struct splicer {
	struct process *process;
	VECTOR(uint8_t) origins;  /* by frame */
	struct map entries;	  /* by stack */
	struct map contexts;	  /* by their hash */
	struct map views, placed; /* by context and stack */
};

void splicer_deinit(struct splicer *splicer);
const struct context *splicer_context(struct splicer *splicer, const struct context *wanted);

/* If @stack ends in the runtime or what that calls for itself, up to its first frame; else 0. */
stack_id splicer_entry(struct splicer *splicer, stack_id stack);
/* The path of the runtime, if that has started the thread; otherwise NULL. */
const char *splicer_starter(struct splicer *splicer, stack_id stack);
/* Whether it ends in an artificial function, and so says little. */
bool splicer_is_vague(const struct splicer *splicer, stack_id stack);

/* In these, @context may be NULL. This is what the user sees of a stack that ends in the runtime.
 */
stack_id splicer_view(struct splicer *splicer, const struct context *context, stack_id stack);
/* What to store for an event with @stack. */
stack_id splicer_place(struct splicer *splicer, const struct context *context,
		       enum openmp_state state, stack_id stack);
/* The same where @stack was only a guess, and the thread is known to have been at @view. */
stack_id splicer_misplace(struct splicer *splicer, const struct context *context,
			  enum openmp_state state, stack_id stack, stack_id view);
