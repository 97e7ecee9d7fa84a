/* What a tick does: copy the thread's registers and stack to the ring. */
#pragma once

#include <sys/ucontext.h>

#include "collector/runtime/threads.h"

void sample_take(struct ring *ring, struct slot *slot, const ucontext_t *context);
/* Whether any was taken in this program. */
bool sample_was_taken(void);
