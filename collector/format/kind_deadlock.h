/* Deadlocks. Each has an event for every lock that one of its threads holds or wants. */
#pragma once

#include "collector/format/kinds.h"

extern const struct kind_spec deadlock_kind;

enum deadlock_field {
	DEADLOCK_FIELD_TYPE,
	DEADLOCK_FIELD_COUNTED, /* 1 for a request in a potential or actual deadlock */
	DEADLOCK_FIELD_ID,	/* from 1 in each experiment */
	DEADLOCK_FIELD_ROLE,
	DEADLOCK_FIELD_MODE,
	DEADLOCK_FIELD_OBJECT, /* an address; for a join, the id of the thread */
	DEADLOCK_FIELD_MODULE,
	DEADLOCK_FIELD_OFFSET,
	DEADLOCK_FIELD_OWNER, /* in a suspected one: the tid that the lock names, or 0 for readers
			       */
	DEADLOCK_FIELD_COUNT,
};

enum deadlock_type {
	DEADLOCK_ACTUAL = 0,
	DEADLOCK_SUSPECTED = 1, /* one thread waits, and the lock's holder is gone or unknown */
	DEADLOCK_POTENTIAL = 2,
	DEADLOCK_TYPE_COUNT,
};

enum deadlock_role {
	DEADLOCK_WANTS = 0,
	DEADLOCK_HOLDS = 1,
	DEADLOCK_PRECEDES = 2, /* it waits to write, and readers queue behind it */
	DEADLOCK_ROLE_COUNT,
};

enum lock_mode {
	LOCK_MODE_MUTEX = 0,
	LOCK_MODE_READ = 1,
	LOCK_MODE_WRITE = 2,
	LOCK_MODE_JOIN = 3,
	LOCK_MODE_COUNT,
};
