/* What the runtime tells the agent of every lock and unlock, also in a pause. */
#pragma once

#include "collector/format/kind_deadlock.h"

/* Each has a struct lock_step. */
enum lock_record_type {
	LOCK_RECORD_WANTED, /* with a stack: a wait without a time limit begins */
	LOCK_RECORD_REFUSED,
	LOCK_RECORD_TAKEN, /* with a stack */
	LOCK_RECORD_RELEASING,
	LOCK_RECORD_LENDING, /* a release for the time of a wait for a condition */
	LOCK_RECORD_RENEWED, /* it was initialised or destroyed */
};

struct lock_step {
	uint64_t object;
	uint32_t sequence; /* counts a thread's records, so that a lost one shows */
	uint16_t mode;	   /* enum lock_mode */
	uint8_t could_give_up;
	uint8_t is_new; /* nobody has taken it since its memory was last set up */
};

/* glibc's, which process-shared mutexes have made part of its ABI. */
enum {
	MUTEX_TYPE_MASK = 3,
	MUTEX_ROBUST = 16,
	MUTEX_INHERITS_PRIORITY = 32,
	MUTEX_PROTECTS_PRIORITY = 64,
	MUTEX_SHARED = 128,
	MUTEX_ELISION_MASK = 256 | 512,
	MUTEX_STATE_MASK = 0x7ffff, /* the rest is a priority ceiling */
	MUTEX_NOT_RECOVERABLE = 0x7ffffffe,
};
