/* Follows what the threads of one process do, from the records of the tool inside it. */
#pragma once

#include "collector/sources/openmp/splice.h"
#include "collector/sources/trace/decoder.h"

/* What a thread did from `start` to the next one's. */
struct phase {
	uint64_t start;
	const struct context *context; /* or NULL */
	enum openmp_state state;       /* overhead counts as work: only a sample tells them apart */
	stack_id stack;		       /* where a wait began, or EMPTY_STACK */
};

struct held_event;
struct region;

/* A region or task that a thread is inside. */
struct activity {
	const struct region *region; /* or else it is a task */
	uint64_t task, interrupted;
	struct phase phase;
};

struct member {
	uint32_t thread;
	bool is_worker, has_ended;
	VECTOR(struct activity) activities; /* outermost first */
	VECTOR(struct region *) opened;
	VECTOR(struct phase) phases; /* the latest; none if it is no OpenMP thread */

	/* For openmp.c. */
	VECTOR(struct held_event) held;
	size_t first_held;
	const struct context *sampled_in; /* at its last sample */
};

struct team {
	struct splicer splicer;
	struct map members; /* by thread */
	struct map regions; /* the open ones, by the tool's id */
	struct map tasks;   /* contexts that are yet to be entered, by the tool's id */
	struct map sites;   /* a stack that has it, by the address of a construct */
};

void team_deinit(struct team *team);
struct member *team_member(struct team *team, uint32_t thread);
void team_remove(struct team *team, struct member *member);
/* False if the record makes no sense. */
bool team_follow(struct team *team, struct member *member, const struct trace_record *record);
/* Records are missing from @time on. */
void team_forget(struct team *team, uint64_t time);
