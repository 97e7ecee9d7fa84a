#include "config.h"

#include "collector/format/kind_syscall.h"

static const char *const status_names[] = {
	[SYSCALL_OK] = "ok",
	[SYSCALL_ERROR] = "error",
	[SYSCALL_INTERRUPTED] = "interrupted",
	[SYSCALL_UNFINISHED] = "unfinished",
	NULL,
};

static const struct field_spec fields[SYSCALL_FIELD_COUNT] = {
	[SYSCALL_FIELD_STATUS] = { "SYSSTATUS", "How the system call ended", UNIT_NUMBER,
				   FIELD_CLASS, status_names },
	[SYSCALL_FIELD_NUMBER] = { "SYSCALL", "System call", UNIT_NUMBER, 0, syscall_names },
	[SYSCALL_FIELD_RESULT] = { "SYSRESULT", "Its result, or minus the error", UNIT_NUMBER, 0,
				   NULL },
	[SYSCALL_FIELD_ERRNO] = { "SYSERRNO", "Its error, or 0", UNIT_NUMBER, 0, errno_names },
	[SYSCALL_FIELD_DURATION] = { "EVT_TIME", "Duration", UNIT_NANOSECONDS, FIELD_SUMMED, NULL },
};

static const struct metric_spec metrics[] = {
	{ "syscalls", "System Calls", METRIC_COUNTS_EVENTS, METRIC_SHOW_INCLUSIVE, 0 },
	{ "syscalltime", "System Call Time", SYSCALL_FIELD_DURATION, METRIC_SHOW_INCLUSIVE, 0 },
	{ "syscallerrors", "Failed System Calls", METRIC_COUNTS_EVENTS, 0,
	  1 << SYSCALL_ERROR | 1 << SYSCALL_INTERRUPTED },
};

const struct kind_spec syscall_kind = {
	.name = "syscall",
	.title = "System call tracing",
	.fields = fields,
	.field_count = SYSCALL_FIELD_COUNT,
	.metrics = metrics,
	.metric_count = sizeof(metrics) / sizeof(metrics[0]),
};
