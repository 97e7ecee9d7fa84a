/*
 * What is known of a thread without stopping it, and the account of its time off the CPU.
 *
 * How much time that is follows exactly from the scheduler's counts. Where it went is sampled: a
 * poll that finds the thread blocked charges the time since the last poll to that stack. The
 * difference between the two is a debt that later polls pay off a little at a time, which keeps the
 * sum exact without favouring whichever wait is seen next.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "collector/base/vector.h"
#include "collector/format/kinds.h"
#include "collector/writer/stack_table.h"

struct thread;

/* /proc/PID/task/TID/schedstat. `run` lags by up to a tick while the thread is on a CPU. */
struct schedule {
	uint64_t run, wait, slices;
};

struct blockage {
	enum thread_state state;
	stack_id stack;
};

/* Time that a thread is known to have slept in page faults at one stack. */
struct fault_wait {
	struct blockage where;
	uint64_t amount;
};

struct thread_watch {
	int schedule_fd, syscall_fd;
	struct schedule schedule;
	bool has_schedule;
	bool is_active; /* on the list of those polled at every tick */
	bool has_moved; /* found by a sweep, and not yet polled */
	uint64_t polled_at;
	uint64_t last_change; /* when it was last found to have run */

	uint64_t counted_until; /* 0 while no account is kept */
	uint64_t counted_run;
	uint64_t voluntary_switches; /* those that are explained */
	int64_t debt, wait_owed;
	uint64_t stop_owed;
	int64_t wait_advanced; /* written before the scheduler counted it, as it does at a wait's
				  end */
	uint64_t blocked_at;   /* when it was last seen so */

	bool is_blocked; /* in `blockage`, for as long as `schedule` stays as it is */
	struct blockage blockage;
	uint64_t unwritten; /* time in `blockage` */

	uint64_t fell_asleep, woke; /* its last sleep, for engines that see context switches */
	/* Since the last write-off: what may explain the next, less what polls have explained. */
	VECTOR(struct fault_wait) fault_waits;
	uint64_t polled_fault_time;
};

struct process_watch {
	uint64_t known_run;  /* the sum of its threads' `schedule.run`, dead ones included */
	int64_t unknown_run; /* how far its CPU clock was ahead of that at the last sweep */
	uint64_t cpu_time;   /* the clock at this tick, or 0 */
	uint64_t next_check; /* of the clock */
	uint64_t swept_at, sweep_cost;
	bool said_forbidden;
};

enum poll_result {
	POLL_UNCHANGED,
	POLL_RUNNING, /* or ready to */
	POLL_BLOCKED,
	POLL_GONE,
};

void watch_init(struct thread_watch *watch);
void watch_deinit(struct thread_watch *watch);

/* Read the scheduler's counts into `schedule`. False if the thread has gone. */
bool watch_read_schedule(struct thread *thread);
/* Look at the thread now. @tick is the usual time between polls. */
enum poll_result watch_poll(struct thread *thread, uint64_t tick);
/* It has not run for a while: give back what can be had again. */
void watch_rest(struct thread *thread);

/* Start the account at @time; a new thread's counts start at zero. */
void watch_open(struct thread *thread, uint64_t time, bool is_new);
/* Write what is known up to @time. With @is_last, also what is still owed, and close the account.
 */
void watch_settle(struct thread *thread, uint64_t time, bool is_last);
/* What the engine knew of it was lost, so leave out the time up to @time. */
void watch_skip(struct thread *thread, uint64_t time);
/* The engine saw it leave or get a CPU. */
void watch_switched(struct thread *thread, uint64_t time, bool is_running, bool is_preempted);
/* A major fault of its has just ended. */
void watch_faulted(struct thread *thread, struct blockage fault, uint64_t time);
/* We ourselves kept it off the CPU for @amount. */
void watch_delayed(struct thread *thread, uint64_t amount);
/* The same at a system call made from @stack, which is stopped time and not the program's. */
void watch_held(struct thread *thread, stack_id stack, uint64_t amount);
/* We have kept it stopped since we know not when. If it has not slept, that is all its debt. */
void watch_released(struct thread *thread);
