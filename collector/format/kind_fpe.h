/* Floating-point exceptions. An event's stack ends at the instruction that raised it. */
#pragma once

#include "collector/format/kinds.h"

extern const struct kind_spec fpe_kind;

enum fpe_field {
	FPE_FIELD_TYPE,
	FPE_FIELD_COUNT,
};

/* Also the types of the runtime's records, which have no body. */
enum fpe_type {
	FPE_INVALID = 0,
	FPE_DIVIDE = 1,
	FPE_OVERFLOW = 2,
	FPE_UNDERFLOW = 3,
	FPE_GAP = 4, /* no exception: a thread has run for a while without being traced */
	FPE_TYPE_COUNT,
};

/*
 * GDB puts this in si_errno of each SIGFPE that it passes on, with the first byte of the
 * instruction in the low bits: it may have a breakpoint there.
 */
enum {
	FPE_DEBUGGER_MARK = 0x44570000,
	FPE_DEBUGGER_BYTE = 0xff,
};
