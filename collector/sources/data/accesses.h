/* The setting `profile dataspace`: clock samples also give the address of a memory access. */
#pragma once

#include "collector/sources/collection.h"
#include "collector/sources/stacks.h"

/* Call it when the settings have changed. Fails if they ask for what this build cannot do. */
MUST_CHECK struct error *accesses_prepare(struct collection *collection);
/* For each clock sample, once @input has been unwound to @stack. */
void accesses_add(struct thread *thread, const struct cpu_sample *sample,
		  const struct captured_stack *stack, const struct unwind_input *input);
