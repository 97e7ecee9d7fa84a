/* Tells the agent of every lock and unlock. sync.c has the wrappers of the calls that can wait. */
#pragma once

#include "collector/format/trace_deadlock.h"
#include "collector/runtime/trace/trace.h"

extern const struct traced_kind_ops deadlock_ops;

/* Until then a lock might be seen, and its unlock not. */
extern _Atomic bool deadlock_has_all_hooks;

static inline bool deadlock_is_traced(void)
{
	return trace_is_on(TRACED_DEADLOCK) && deadlock_has_all_hooks;
}

/* Any record but LOCK_RECORD_TAKEN. @caller may be NULL. */
void deadlock_tell(enum lock_record_type type, const struct trace_caller *caller,
		   enum lock_mode mode, const void *lock);
void deadlock_tell_taken(const struct trace_caller *caller, enum lock_mode mode, void *lock,
			 bool could_give_up);
