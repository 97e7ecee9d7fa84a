/*
 * Pairs the entries and exits of a thread's system calls into events, however they were seen.
 * A call is held until the next one begins, since that may be the same call going on.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "collector/sources/states/watch.h"
#include "collector/unwind/unwinder.h"

struct collection;
struct thread;

enum call_phase {
	CALL_ABSENT,
	CALL_RUNNING,
	CALL_RETURNED,
	CALL_SUSPENDED, /* it is to be restarted, unless a signal handler runs first */
};

struct call_site {
	uint64_t number, pc;
	uint64_t context; /* what else a restart leaves as it was: the sp, or a hash of the
			     arguments */
};

struct thread_call {
	enum call_phase phase;
	struct call_site site;
	uint64_t time; /* of its latest entry or exit */
	uint64_t duration;
	int64_t result, transferred;
	stack_id stack; /* EMPTY_STACK until it has one */
	uint32_t cpu;
	bool skips_exit;   /* the thread is in a call that is not recorded */
	bool follows_ours; /* its last call was our runtime's */

	/* For stopped.c: the thread as it was last resumed. */
	uint64_t resumed_at, stopped_at;
	struct schedule schedule;
};

/* Of a whole collection. */
struct call_totals {
	bool are_stops; /* calls are being traced by stopping the thread */
	uint64_t since; /* when their tracing last began or resumed; 0 if it never did */
	uint64_t count, failed;
};

bool calls_are_wanted(const struct collection *collection);

/* Returns whether a new call began, which then wants a stack. @cpu is as in struct event. */
bool calls_enter(struct thread *thread, const struct call_site *site, uint64_t time, uint32_t cpu);
/* Returns whether the stack is whole. */
bool calls_capture(struct thread *thread, struct unwind_input *input);
/*
 * For an exit, before calls_leave: if the entry was missed, the call begins at @since. Returns
 * whether it did so.
 */
bool calls_adopt(struct thread *thread, const struct call_site *site, int64_t result,
		 uint64_t since);
/* @delay is what of the time since the entry was not the call's. */
void calls_leave(struct thread *thread, int64_t result, uint64_t time, uint64_t delay);
/* A tracer has given the suspended call a result, in place of a restart. */
void calls_amend(struct thread *thread, int64_t result);

/* Write the thread's last call, as unfinished if it is. */
void calls_end(struct thread *thread, uint64_t time);
void calls_end_all(struct collection *collection, uint64_t time);
/* Write the calls that have returned for good by now. */
void calls_settle(struct collection *collection, uint64_t now);
