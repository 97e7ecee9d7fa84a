/* A system call event: one call, at the time that it ended. See doc/format.md. */
#pragma once

#include "collector/format/kinds.h"

extern const struct kind_spec syscall_kind;

enum syscall_field {
	SYSCALL_FIELD_STATUS,
	SYSCALL_FIELD_NUMBER,
	SYSCALL_FIELD_RESULT, /* as the kernel returned it, in two's complement */
	SYSCALL_FIELD_ERRNO,
	SYSCALL_FIELD_DURATION,
	SYSCALL_FIELD_COUNT,
};

enum syscall_status {
	SYSCALL_OK = 0,
	SYSCALL_ERROR = 1,
	SYSCALL_INTERRUPTED = 2, /* by a signal with a handler */
	SYSCALL_UNFINISHED = 3,
};

/* Added to the number of a call through the 32-bit entry, whose table is another. */
#define SYSCALL_FOREIGN (UINT64_C(1) << 32)

/* By number, with "" in the gaps, and then NULL. */
extern const char *const syscall_names[], *const errno_names[];
