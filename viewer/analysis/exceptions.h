/* The floating-point exceptions that the filter leaves, by exception, instruction and stack. */
#pragma once

#include "collector/format/kind_fpe.h"
#include "viewer/analysis/profile.h"

/* When some exceptions happened, and how many. */
struct occurrences {
	uint64_t count;
	uint64_t first, last; /* in nanoseconds from the start of the recording */
	uint64_t first_tid;
	uint64_t order; /* of the first among all events, where times are the same */
};

struct exception_stack {
	enum fpe_type type;
	node_id node; /* in the placer */
	struct occurrences seen;
};

/* One exception at one instruction. */
struct exception_site {
	enum fpe_type type;
	struct occurrences seen;
	VECTOR(struct exception_stack) stacks; /* the earliest first */
};

struct exceptions {
	bool is_traced; /* in some experiment */
	struct placer *placer;
	VECTOR(struct exception_site) sites; /* the earliest first */
	uint64_t totals[FPE_TYPE_COUNT];
};

/* @ret needs exceptions_deinit also after an error. */
MUST_CHECK struct error *exceptions_read(const struct session *session, struct exceptions *ret);
void exceptions_deinit(struct exceptions *exceptions);
