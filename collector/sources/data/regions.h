/*
 * Tells the experiment what lies at a data address: a load object, a thread's stack or another
 * mapping. A region is written when an event first falls in it, and again if it has changed.
 */
#pragma once

#include "collector/sources/stacks.h"

/*
 * Call it for each event of a recorded process that has a data address, before that is written.
 * @thread may be NULL. @stack is the event's, and shows how far the thread's stack extends.
 */
void regions_note(struct process *process, struct thread *thread,
		  const struct captured_stack *stack, uint64_t address, uint64_t time);
void regions_destroy(struct regions *regions);
