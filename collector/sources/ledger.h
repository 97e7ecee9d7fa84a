/*
 * Accounts for a process's CPU time. Samples are written as they come. Time that a thread is known
 * to have run without a sample becomes a claim, paid only as far as the kernel's own count allows.
 * What the kernel counted beyond that is <Unattributed>.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#include "collector/base/vector.h"
#include "collector/format/kinds.h"
#include "collector/sources/kernel/frames.h"

struct process;
struct thread;

struct claim {
	uint64_t time, amount;
	uint32_t thread;
	stack_id stack;
	enum thread_state state;
};

struct ledger {
	clockid_t clock;
	bool has_clock, is_counting;
	uint64_t counting_since;
	uint64_t reading, system_reading; /* the kernel's counts, when last read */
	uint64_t observed;		  /* time seen on a CPU since then */
	int64_t balance, system_balance;  /* counted by the kernel, and not yet written */
	uint64_t excluded; /* of paused threads, still to come off the kernel's count */
	VECTOR(struct claim) claims;
};

struct thread_ledger {
	uint64_t running_since; /* the last word of it; 0 if there was none */
	uint64_t unknown_since; /* nothing is known of it before this */
	bool is_off_cpu;
	uint64_t on_cpu;   /* in all, up to `running_since` */
	int64_t unsampled; /* time on a CPU that no event stands for yet */
	uint64_t sampled_at;
	stack_id last_stack;
	enum thread_state last_state;
	/* The callers shared by the system calls seen in this block of samples, and in the last. */
	stack_id syscall_callers[2];
	bool saw_syscall[2];
	unsigned samples;
};

struct cpu_sample {
	uint64_t time, duration;
	uint32_t cpu; /* as in struct event */
	enum thread_state state;
	stack_id stack;
	struct kernel_chain kernel; /* to go above the user stack */
	bool follows_syscall;
	bool is_held; /* account for it, but its event is written later */
};

enum ledger_start {
	LEDGER_FROM_BIRTH,
	LEDGER_FROM_NOW,
};

enum settlement {
	SETTLE_SO_FAR, /* leave what samples under way may still stand for */
	SETTLE_ALL,
};

void ledger_init(struct process *process, enum ledger_start start);
void ledger_deinit(struct ledger *ledger);
void ledger_start_at_exec(struct process *process, uint64_t time);
/* Settle @process, whose threads have ended, and let its next @image count on from there. */
void ledger_hand_over(struct process *process, struct process *image);
void ledger_set_counting(struct process *process, bool counting);
void ledger_settle(struct process *process, enum settlement settlement);

void ledger_add_sample(struct thread *thread, const struct cpu_sample *sample);
/* For engines that see context switches. */
void ledger_switch(struct thread *thread, uint64_t time, bool is_running);
/* For engines that do not: the thread ran for  that no sample will stand for. */
void ledger_observe(struct thread *thread, uint64_t amount);
/* Reports were lost: what the thread did until @time is not known. */
void ledger_forget(struct thread *thread, uint64_t time);
uint64_t ledger_time_on_cpu(const struct thread *thread, uint64_t now);
void ledger_end_thread(struct thread *thread, uint64_t time);
