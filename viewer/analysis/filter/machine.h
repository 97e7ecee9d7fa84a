/* Runs a program on the events of one experiment, a block at a time. */
#pragma once

#include "viewer/analysis/filter/program.h"
#include "viewer/reader/events.h"

enum {
	BLOCK_SIZE = 512
};

/* Events, or parts of them. */
struct block {
	const struct event_batch *batch;
	size_t count;
	bool is_run; /* of whole events, without gaps */
	uint32_t rows[BLOCK_SIZE];
	int64_t starts[BLOCK_SIZE], ends[BLOCK_SIZE]; /* set only if time matters */
};

struct machine {
	const struct program *program;
	const struct session *session;
	size_t experiment;
	int64_t (*values)[BLOCK_SIZE]; /* by operation */
	/* The division by zero that each value depends on, plus 1. NULL if there can be none. */
	uint32_t (*faults)[BLOCK_SIZE];
};

struct machine machine_start(const struct program *program, const struct session *session,
			     size_t experiment);
void machine_deinit(struct machine *machine);
/* The columns that it reads, as `enum event_need`. With none, totals will do in place of events. */
unsigned machine_needs(const struct machine *machine);
/* A time before which @condition holds for no event. */
int64_t machine_earliest(const struct machine *machine, uint32_t condition);
void machine_run(struct machine *machine, const struct block *block);
/* The error, if the value of @operation at @row of the block divided by zero. */
MUST_CHECK struct error *machine_check(const struct machine *machine, uint32_t operation,
				       size_t row);

/* The index of a field, or -1. */
int kind_find_field(const struct kind *kind, const char *name);
