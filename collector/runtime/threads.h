/* A timer on each thread's CPU clock, and a stack for its ticks. Safe in a signal handler. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "collector/format/ring.h"

struct cpu_times {
	uint64_t exact, ticks, user_ticks;
};

struct slot {
	_Atomic pid_t tid; /* 0: free; negative: kept for a thread that is about to start */
	atomic_int timer;  /* the kernel's id plus one, or 0 */
	pid_t timer_owner; /* in a child of _Fork or clone, the id may be of another timer */
	uint64_t period;
	struct cpu_times last; /* at the last sample */
	char *stack;	       /* mapped once, and kept for the slot's later threads */

	/* From pthread_create to the new thread. */
	void *(*start)(void *);
	void *argument;
	pid_t creator;

	atomic_bool is_spare;	/* its thread turned out to have another slot */
	atomic_bool is_adopted; /* its thread will not say when it ends */
};

/* NULL if there are too many threads. */
struct slot *threads_reserve(void);
void threads_release(struct slot *slot);
/* Give the reserved @slot to the calling thread, with a stack and a timer. */
void threads_enter(struct slot *slot);
/* The calling thread is ending. */
void threads_leave(struct slot *slot);
/* Give a timer to each thread of this process that the agent has found without one. */
void threads_adopt_wanted(const struct ring *ring);
/* In the child of a fork. @own is what the thread entered with, or NULL; returns what it keeps. */
struct slot *threads_forked(struct slot *own);
void threads_disarm_all(void);
/* Put off the calling thread's next tick, as after an injected call. False if it has no timer. */
bool threads_postpone_tick(void);

/* The slot that a timer's signal names, or NULL if the signal is not a tick of ours. */
struct slot *threads_of_signal(const siginfo_t *info);
struct slot *threads_find(pid_t tid);
void threads_disarm(struct slot *slot);
void threads_follow_interval(struct slot *slot, uint64_t interval);
struct cpu_times threads_read_times(pid_t tid);
/* The calling thread's CPU time since its last sample, which is then taken as reported. */
uint64_t threads_take_rest(void);
/* False if there is no memory for one. */
bool threads_signal_stack(struct slot *slot, stack_t *ret);
