/* What each view mode makes of the stacks of a JVM, which have machine frames and Java ones. */
#pragma once

#include "viewer/analysis/view_mode.h"
#include "viewer/reader/experiment.h"

enum java_role {
	JAVA_SHOWN,
	JAVA_ABSENT,
	JAVA_SYSTEM,   /* shown as <JVM-System> */
	JAVA_NO_STACK, /* shown as <no Java callstack recorded> */
};

struct java_stack {
	uint32_t callers; /* the stack that its frame is added to */
	enum java_role role;
};

/* One for each stack, for the caller to free. NULL for an experiment without Java. */
struct java_stack *java_stacks(const struct experiment *experiment, enum view_mode mode);
