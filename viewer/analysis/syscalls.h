/* The system calls that the filter leaves, summed by call and by the function that made them. */
#pragma once

#include "viewer/analysis/stack_list.h"

struct syscall_sums {
	uint64_t calls, errors, unfinished;
	uint64_t time, longest;
	struct map errnos; /* how often each was returned */
};

struct syscall_caller {
	function_id function; /* the innermost of the program */
	struct syscall_sums sums;
};

struct syscall_entry {
	char *name;
	struct syscall_sums sums;
	VECTOR(struct syscall_caller) callers; /* by time, the most first */
	struct map caller_indexes;
};

struct syscall_summary {
	const struct kind *kind; /* of an experiment that traced system calls, or NULL */
	struct syscall_sums total;
	VECTOR(struct syscall_entry) entries; /* by time, the most first */
};

MUST_CHECK struct error *syscall_summary_read(const struct session *session,
					      struct syscall_summary *summary);
void syscall_summary_deinit(struct syscall_summary *summary);

void syscall_sums_add(struct syscall_sums *sums, const struct syscall_sums *more);
/* The most frequent of `errnos`, or NULL. */
const struct map_entry *syscall_sums_main_error(const struct syscall_sums *sums);
/* The caller frees it. */
char *syscall_error_name(const struct syscall_summary *summary, uint64_t errnum);
