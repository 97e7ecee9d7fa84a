/* Locks, I/O and system calls, and the sizes and durations of traced events. */
#include "config.h"

#include <inttypes.h>

#include "collector/base/text.h"
#include "collector/format/kind_syscall.h"
#include "viewer/tui/pages.h"
#include "viewer/tui/pages/trace_report.h"
#include "viewer/views/io.h"
#include "viewer/views/locks.h"
#include "viewer/views/syscalls.h"

#define IO_TIME "ioreadtime iowritetime ioothertime ioerrortime"
#define IO_CALLS "ioreadcnt iowritecnt ioothercnt ioerrorcnt"

static const char *file_filter(struct table *table, size_t row)
{
	return row ? report_text_filter(table, "IOFILE", table->rows.items[row].name) : NULL;
}

/* The last two columns are the process and the descriptor. */
static const char *descriptor_filter(struct table *table, size_t row)
{
	const struct cell *cells = table_cells(table, row) + table->columns.count - 2;

	if (!row)
		return NULL;
	return table_text(table, "%s && PID == %" PRIu64 " && IOFD == %" PRId64,
			  file_filter(table, row), cells[0].number,
			  cells[1].type == CELL_BLANK ? -1 : (int64_t)cells[1].number);
}

/* A call without a name is shown as syscall_N or syscall32_N. */
static const char *call_filter(struct table *table, size_t row)
{
	const char *name = table->rows.items[row].name;

	if (table->rows.items[row].depth != 1)
		return NULL;
	if (text_starts_with(name, "syscall32_"))
		return table_text(table, "SYSCALL == %" PRIu64 " + %s", SYSCALL_FOREIGN,
				  strchr(name, '_') + 1);
	return table_text(table, "SYSCALL == %s",
			  text_starts_with(name, "syscall_") ? strchr(name, '_') + 1 : name);
}

const struct page_ops locks_page = {
	.name = "locks",
	.title = "Locks",
	.summary = "the locks and other objects that were waited for",
	.keys = report_keys_leading,
	REPORT_PAGE(.build = locks_build, .leads_to = &lock_stacks_page,
		    .columns = { { "sync", "Waited" },
				 { "%sync", "%" },
				 { "syncn", "Waits" },
				 { "type", "Type" },
				 { "waiting", "Waiting" },
				 { "longest", "Longest" },
				 { "timeouts", "Timeouts" } }),
};

const struct page_ops lock_stacks_page = {
	.name = "lock_stacks",
	.title = "Lock stacks",
	.summary = "who held each lock, and who waited",
	.has_no_tab = true,
	.keys = report_keys_folding,
	REPORT_PAGE(&lock_stacks_view,
		    .columns = { { "sync", "Waited" }, { "syncn releases", "Times" } }),
};

const struct page_ops io_files_page = {
	.name = "ioactivity",
	.title = "I/O",
	.summary = "I/O by file",
	.keys = report_keys_leading,
	REPORT_PAGE(&io_files_view, .filter_of = file_filter, .leads_to = &io_stacks_page,
		    .narrows = true,
		    .columns = { { IO_TIME, "Time" },
				 { "ioreadbytes", "Read" },
				 { "iowritebytes", "Written" },
				 { IO_CALLS, "Calls" },
				 { "ioerrorcnt", "Errors" },
				 { "ioreadcnt", "Reads" },
				 { "iowritecnt", "Writes" } }),
};

const struct page_ops io_descriptors_page = {
	.name = "iodetail",
	.title = "Descriptors",
	.summary = "I/O by descriptor",
	.has_no_tab = true,
	.keys = report_keys_leading,
	REPORT_PAGE(&io_descriptors_view, .filter_of = descriptor_filter,
		    .leads_to = &io_stacks_page, .narrows = true,
		    .columns = { { IO_TIME, "Time" },
				 { "descriptor", "FD" },
				 { "ioreadbytes", "Read" },
				 { "iowritebytes", "Written" },
				 { IO_CALLS, "Calls" },
				 { "ioerrorcnt", "Errors" },
				 { "pid", "PID" } }),
};

const struct page_ops io_stacks_page = {
	.name = "iocallstack",
	.title = "I/O stacks",
	.summary = "I/O by call stack",
	.has_no_tab = true,
	.keys = report_keys_folding,
	REPORT_PAGE(&io_stacks_view, .columns = { { IO_TIME, "Time" },
						  { "ioreadbytes", "Read" },
						  { "iowritebytes", "Written" },
						  { IO_CALLS, "Calls" },
						  { "ioerrorcnt", "Errors" } }),
};

const struct page_ops io_statistics_page = {
	.name = "iostat",
	.title = "I/O statistics",
	.summary = "the counts, sizes and errors of I/O calls",
	.has_no_tab = true,
	.keys = report_keys,
	REPORT_PAGE(.view = &io_statistics_view),
};

const struct page_ops syscalls_page = {
	.name = "syscalls",
	.title = "Syscalls",
	.summary = "system calls, and who made them",
	.keys = report_keys_folding,
	REPORT_PAGE(&syscalls_view, .filter_of = call_filter,
		    .columns = { { "time", "Time" },
				 { "percent", "%" },
				 { "calls", "Calls" },
				 { "mean_ns", "Mean" },
				 { "errors", "Errors" },
				 { "longest_ns", "Longest" },
				 { "main_error", "Mostly" } }),
};

const struct page_ops datasize_page = {
	.name = "datasize",
	.title = "Sizes",
	.summary = "traced events by their size",
	.has_no_tab = true,
	.keys = report_keys,
	REPORT_PAGE(&datasize_view, .columns = { { "events", "Events" },
						 { "events_percent", "%" },
						 { "bytes", "Bytes" },
						 { "time", "Time" } }),
};

const struct page_ops duration_page = {
	.name = "duration",
	.title = "Durations",
	.summary = "traced events by their duration",
	.has_no_tab = true,
	.keys = report_keys,
	REPORT_PAGE(&duration_view, .columns = { { "events", "Events" },
						 { "events_percent", "%" },
						 { "time", "Time" },
						 { "bytes", "Bytes" } }),
};
