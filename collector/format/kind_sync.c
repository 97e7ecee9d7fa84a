#include "config.h"

#include "collector/format/kind_sync.h"

static const char *const type_names[] = {
	[SYNC_MUTEX] = "mutex",		[SYNC_READ_LOCK] = "rdlock",
	[SYNC_WRITE_LOCK] = "wrlock",	[SYNC_CONDITION] = "condition",
	[SYNC_SEMAPHORE] = "semaphore", [SYNC_BARRIER] = "barrier",
	[SYNC_JOIN] = "join",		NULL,
};

static const char *const result_names[] = {
	[SYNC_GRANTED] = "granted",
	[SYNC_TIMED_OUT] = "timed_out",
	[SYNC_FAILED] = "refused",
	[SYNC_ABANDONED] = "abandoned",
	[SYNC_WAITING] = "waiting",
	[SYNC_UNFINISHED] = "unfinished",
	NULL,
};

static const struct field_spec sync_fields[SYNC_FIELD_COUNT] = {
	[SYNC_FIELD_TYPE] = { "STYPE", "What was waited for", UNIT_NUMBER, FIELD_CLASS,
			      type_names },
	[SYNC_FIELD_DURATION] = { "EVT_TIME", "Duration", UNIT_NANOSECONDS, FIELD_SUMMED, NULL },
	[SYNC_FIELD_WAITS] = { "SFIRST", "1 in the first part of a wait", UNIT_NUMBER, FIELD_SUMMED,
			       NULL },
	[SYNC_FIELD_REQUESTED] = { "SRQST", "When the wait began", UNIT_NANOSECONDS, FIELD_DELTA,
				   NULL },
	[SYNC_FIELD_RESULT] = { "SRESULT", "How the wait ended", UNIT_NUMBER, 0, result_names },
	[SYNC_FIELD_OBJECT] = { "SOBJ", "Synchronization object", UNIT_ADDRESS, FIELD_DELTA, NULL },
	[SYNC_FIELD_MODULE] = { "SMODULE", "Load object that holds it, or 0", UNIT_NUMBER, 0,
				NULL },
	[SYNC_FIELD_OFFSET] = { "SOFFSET", "Its address in that load object", UNIT_ADDRESS,
				FIELD_DELTA, NULL },
	[SYNC_FIELD_OWNER] = { "SOWNER", "LWPID of the mutex's holder, or 0", UNIT_NUMBER,
			       FIELD_DELTA, NULL },
};

static const struct metric_spec sync_metrics[] = {
	{ "sync", "Sync Wait Time", SYNC_FIELD_DURATION, METRIC_SHOW_INCLUSIVE, 0 },
	{ "syncn", "Sync Wait Count", SYNC_FIELD_WAITS, METRIC_SHOW_INCLUSIVE, 0 },
};

const struct kind_spec sync_kind = {
	.name = "sync",
	.title = "Synchronization tracing",
	.fields = sync_fields,
	.field_count = SYNC_FIELD_COUNT,
	.metrics = sync_metrics,
	.metric_count = sizeof(sync_metrics) / sizeof(sync_metrics[0]),
};

static const struct field_spec holder_fields[HOLDER_FIELD_COUNT] = {
	[HOLDER_FIELD_OBJECT] = { "SOBJ", "Synchronization object", UNIT_ADDRESS, FIELD_DELTA,
				  NULL },
	[HOLDER_FIELD_CAUSED] = { "SCAUSED", "Waiting caused", UNIT_NANOSECONDS, FIELD_SUMMED,
				  NULL },
};

static const struct metric_spec holder_metric = { "synccaused", "Sync Wait Caused",
						  HOLDER_FIELD_CAUSED, 0, 0 };

const struct kind_spec holder_kind = {
	.name = "holder",
	.title = "Holders of contended mutexes",
	.fields = holder_fields,
	.field_count = HOLDER_FIELD_COUNT,
	.metrics = &holder_metric,
	.metric_count = 1,
};
