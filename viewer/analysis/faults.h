/* The page faults that the filter leaves, by segment and by call stack. */
#pragma once

#include "collector/format/kind_memory.h"
#include "viewer/analysis/stack_list.h"

enum fault_value {
	FAULTS_ALL,
	FAULTS_MAJOR,
	FAULT_VALUE_COUNT,
};

/* Segments of one name and protection are one, whichever processes have them. */
struct faulted_segment {
	const char *name; /* lives as long as the session */
	unsigned access;  /* enum segment_access */
	uint64_t values[FAULT_VALUE_COUNT];
	uint64_t lowest, highest; /* of the addresses; 0 if there are none */
};

struct fault_summary {
	VECTOR(struct faulted_segment) segments; /* most faults first */
	struct stack_list stacks;		 /* the same */
	uint64_t totals[FAULT_VALUE_COUNT];
	uint64_t only_counted; /* those without an address or a stack */
};

/* Whether any experiment was to record events of @spec. */
bool memory_kind_is_present(const struct session *session, const struct kind_spec *spec);
/* Whether @batch is of @spec, with all its fields. */
bool memory_batch_is(const struct event_batch *batch, const struct kind_spec *spec);
/* The name that @value of the field at @index stands for. */
const char *memory_segment_name(const struct kind *kind, size_t index, uint64_t value);

/* Release @ret also after an error. */
MUST_CHECK struct error *fault_summary_init(const struct session *session,
					    struct fault_summary *ret);
void fault_summary_deinit(struct fault_summary *summary);
