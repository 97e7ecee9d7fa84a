/*
 * The data races of a session. Reports whose accesses are at the same two lines are one race, with
 * a trace for each pair of stacks. The filter leaves a report whole if it leaves any of its events.
 */
#pragma once

#include "collector/format/kind_race.h"
#include "viewer/analysis/locks.h"

struct race_access {
	bool is_known;
	enum race_type type;
	uint64_t size, thread;
	node_id node; /* in the placer */
};

struct race_trace {
	size_t experiment;
	uint64_t stored_id; /* of its first report */
	uint64_t address, module, offset;
	const char *place; /* or NULL; not safe on a terminal */
	struct race_access parts[RACE_PART_COUNT];
	uint64_t reports; /* that pass the filter */
};

struct race {
	size_t number; /* from 1, whatever the filter */
	VECTOR(struct race_trace) traces;
	uint64_t reports;
};

struct races {
	struct lock_report names; /* has the placer, and no locks */
	VECTOR(struct race) list; /* in the order in which they were found */
};

bool races_were_sought(const struct session *session);
MUST_CHECK struct error *races_read(const struct session *session, struct races *ret);
void races_deinit(struct races *races);
/* The variable, or else words for the memory, or else its address. Free it. */
char *races_variable(struct races *races, const struct race_trace *trace);
