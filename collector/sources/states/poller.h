/* The source of thread states. It polls the threads that have run lately, and never stops one. */
#pragma once

#include "collector/sources/source.h"

extern const struct source_ops state_poller;

/* The thread has run, or may have. */
void poller_wake(struct thread *thread);
/* Keep the thread's account from @time on; @is_new if it has only just been created. */
void poller_adopt(struct thread *thread, uint64_t time, bool is_new);
