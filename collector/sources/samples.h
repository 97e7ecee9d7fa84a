/* What every clock engine does with a sample of a running thread. */
#pragma once

#include "collector/sources/stacks.h"

/* Whether a sample taken at @time is wanted. Ask before going to the trouble of one. */
bool samples_wanted(struct thread *thread, uint64_t time);
/* Unwind @input, and charge @sample, whose `stack` is filled in here, to what is found. */
struct captured_stack samples_add(struct thread *thread, struct cpu_sample sample,
				  struct unwind_input *input);
/* The same for a stack that is already known. */
void samples_add_captured(struct thread *thread, struct cpu_sample sample,
			  const struct captured_stack *stack);
