/* What cycles are spent on. doc/stalls.md explains each. */
#pragma once

#include "collector/base/error.h"

enum stall_cause {
	STALL_ISSUE,
	STALL_DEPENDENCY,
	STALL_UNIT,
	STALL_DCACHE,
	STALL_ICACHE,
	STALL_BRANCH,
	STALL_DIVIDE,
	STALL_ATOMIC,
	STALL_SERIAL,
	STALL_STRING,
	STALL_UNEXPLAINED,
	STALL_NOISE,
	STALL_UNCOUNTED,
	STALL_SYSTEM,
	STALL_CAUSE_COUNT,
};

/* One word, for users to type and programs to read. */
const char *cause_name(enum stall_cause cause);
const char *cause_title(enum stall_cause cause);
MUST_CHECK struct error *cause_find(const char *name, enum stall_cause *ret);
