#include "config.h"

#include "collector/format/kind_deadlock.h"

static const char *const type_names[] = {
	[DEADLOCK_ACTUAL] = "actual",
	[DEADLOCK_SUSPECTED] = "suspected",
	[DEADLOCK_POTENTIAL] = "potential",
	NULL,
};

static const char *const role_names[] = {
	[DEADLOCK_WANTS] = "wants",
	[DEADLOCK_HOLDS] = "holds",
	[DEADLOCK_PRECEDES] = "precedes",
	NULL,
};

static const char *const mode_names[] = {
	[LOCK_MODE_MUTEX] = "mutex",
	[LOCK_MODE_READ] = "rdlock",
	[LOCK_MODE_WRITE] = "wrlock",
	[LOCK_MODE_JOIN] = "join",
	NULL,
};

static const struct field_spec fields[DEADLOCK_FIELD_COUNT] = {
	[DEADLOCK_FIELD_TYPE] = { "DTYPE", "Type of deadlock", UNIT_NUMBER, FIELD_CLASS,
				  type_names },
	[DEADLOCK_FIELD_COUNTED] = { "DCOUNT", "1 for a request that is part of a cycle",
				     UNIT_NUMBER, FIELD_SUMMED, NULL },
	[DEADLOCK_FIELD_ID] = { "DID", "Number of the deadlock in its experiment", UNIT_NUMBER, 0,
				NULL },
	[DEADLOCK_FIELD_ROLE] = { "DROLE", "What the thread does with the lock", UNIT_NUMBER, 0,
				  role_names },
	[DEADLOCK_FIELD_MODE] = { "DLOCKMODE", "How it is locked", UNIT_NUMBER, 0, mode_names },
	[DEADLOCK_FIELD_OBJECT] = { "DLOCK", "The lock", UNIT_ADDRESS, 0, NULL },
	[DEADLOCK_FIELD_MODULE] = { "DMODULE", "Load object that holds it, or 0", UNIT_NUMBER, 0,
				    NULL },
	[DEADLOCK_FIELD_OFFSET] = { "DOFFSET", "Its address in that load object", UNIT_ADDRESS, 0,
				    NULL },
	[DEADLOCK_FIELD_OWNER] = { "DOWNER", "LWPID of a holder that is gone, or 0", UNIT_NUMBER, 0,
				   NULL },
};

static const struct metric_spec metric = { "deadlocks", "Deadlock Requests", DEADLOCK_FIELD_COUNTED,
					   METRIC_SHOW_INCLUSIVE, 0 };

const struct kind_spec deadlock_kind = {
	.name = "deadlock",
	.title = "Deadlock detection",
	.fields = fields,
	.field_count = DEADLOCK_FIELD_COUNT,
	.metrics = &metric,
	.metric_count = 1,
};
