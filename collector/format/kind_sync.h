/* Waits for locks and the like, and the holders that caused them. See doc/format.md. */
#pragma once

#include "collector/format/kinds.h"

/* A thread waited `duration`, up to the event's time. A long wait is stored in parts. */
extern const struct kind_spec sync_kind;

enum sync_field {
	SYNC_FIELD_TYPE,
	SYNC_FIELD_DURATION,
	SYNC_FIELD_WAITS, /* 1 in the first part of a wait, else 0 */
	SYNC_FIELD_REQUESTED,
	SYNC_FIELD_RESULT,
	SYNC_FIELD_OBJECT,
	SYNC_FIELD_MODULE, /* the load object whose variables hold it, or 0 */
	SYNC_FIELD_OFFSET,
	SYNC_FIELD_OWNER, /* the tid that held a mutex, or 0 */
	SYNC_FIELD_COUNT,
};

enum sync_type {
	SYNC_MUTEX = 0,
	SYNC_READ_LOCK = 1,
	SYNC_WRITE_LOCK = 2,
	SYNC_CONDITION = 3,
	SYNC_SEMAPHORE = 4,
	SYNC_BARRIER = 5,
	SYNC_JOIN = 6,
	SYNC_TYPE_COUNT,
};

enum sync_result {
	SYNC_GRANTED = 0,
	SYNC_TIMED_OUT = 1,
	SYNC_FAILED = 2,
	SYNC_ABANDONED = 3,  /* the thread left the call without returning, as when cancelled */
	SYNC_WAITING = 4,    /* it goes on in the thread's next event */
	SYNC_UNFINISHED = 5, /* it was under way when recording stopped */
};

/* A thread released a mutex that others had waited for. */
extern const struct kind_spec holder_kind;

enum holder_field {
	HOLDER_FIELD_OBJECT,
	HOLDER_FIELD_CAUSED, /* how long they waited while it held it, added up */
	HOLDER_FIELD_COUNT,
};

/* The setting that holds the threshold in force, in nanoseconds. */
#define SYNC_THRESHOLD_SETTING "synctrace threshold_ns"
