/* What the runtime tells the agent of locks. The agent pairs the records, and applies the
 * threshold. */
#pragma once

#include "collector/format/kind_sync.h"

/* The kind's trace_parameter. */
enum sync_mode {
	SYNC_TELL_WAITS,
	SYNC_TELL_ALL, /* also the calls that need not wait */
	SYNC_TELL_NOTHING,
};

/* Stacks are taken before a lock is held and after it is released. */
enum sync_record_type {
	SYNC_RECORD_WAIT,      /* struct sync_wait, with a stack */
	SYNC_RECORD_WOKEN,     /* struct sync_woken */
	SYNC_RECORD_RELEASING, /* the address of a mutex that may have waiters */
	SYNC_RECORD_RELEASED,  /* no body; the stack of that release */
};

struct sync_wait {
	uint64_t object;
	uint64_t released; /* the mutex of a wait for a condition */
	uint32_t type;
	int32_t owner;
};

struct sync_woken {
	uint64_t object;
	uint64_t result; /* enum sync_result */
};
