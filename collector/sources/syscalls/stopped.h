/* System calls as a tracer sees them, ours or a debugger: the thread stops at each end of one. */
#pragma once

#include "collector/arch/call_stop.h"
#include "collector/sources/process.h"

/* The stop was noticed at @seen_at, and the thread still stands. */
void stopped_at_call(struct thread *thread, const struct call_stop *stop, uint64_t seen_at);
/* The same for any other stop, which may come in the middle of a call, as of fork. */
void stopped_elsewhere(struct thread *thread, uint64_t seen_at);
/* It is about to go on from either. Returns for how long it has stood. */
uint64_t stopped_resuming(struct thread *thread);
/* The stop with which tracing begins has interrupted whatever call the thread was in. */
void stopped_in_call(struct thread *thread, const struct user_regs_struct *registers);
