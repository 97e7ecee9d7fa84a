#include "config.h"

#include "collector/sources/ledger.h"

#include "collector/base/clock.h"
#include "collector/sources/collection.h"
#include "collector/sources/stacks.h"

/* The kernel's count for a running thread is as old as its last tick, at worst 10 ms. */
#define KERNEL_LAG ((int64_t)(10 * NS_PER_MS))

enum {
	/* A system call stays evidence of where kernel time belongs for two such blocks. */
	SYSCALL_BLOCK_SAMPLES = 32,
};

static void take_baseline(struct process *process)
{
	struct ledger *ledger = &process->ledger;
	struct task_stat stat;

	ledger->counting_since = clock_now();
	ledger->reading = ledger->has_clock ? clock_read(ledger->clock) : 0;
	ledger->system_reading = procfs_stat(process->pid, 0, &stat) ? stat.system_time : 0;
	ledger->observed = 0;
}

void ledger_init(struct process *process, enum ledger_start start)
{
	struct ledger *ledger = &process->ledger;

	ledger->has_clock = clock_getcpuclockid(process->pid, &ledger->clock) == 0;
	ledger->is_counting = collection_is_profiling(process->collection);
	ledger->counting_since = process->born;
	if (start == LEDGER_FROM_NOW)
		take_baseline(process);
}

void ledger_deinit(struct ledger *ledger)
{
	vector_deinit(&ledger->claims);
}

void ledger_start_at_exec(struct process *process, uint64_t time)
{
	struct ledger *ledger = &process->ledger;
	const uint64_t used = ledger->has_clock ? clock_read(ledger->clock) : 0;
	const uint64_t since = clock_now() - time;

	/* What it cannot have used since the exec was the launcher's. */
	ledger->reading = MAX(ledger->reading, used - MIN(used, since));
	ledger->counting_since = time;
	vector_for_each (thread, &process->threads)
		ledger_forget(*thread, time);
}

static void account(struct process *process, const struct claim *claim, enum quality_item item)
{
	process_count(process, item, claim->amount);
	process->ledger.balance -= (int64_t)claim->amount;
	if (claim->state == STATE_SYSTEM)
		process->ledger.system_balance -= (int64_t)claim->amount;
}

static void write_time(struct process *process, const struct claim *claim, enum quality_item item)
{
	if (claim->amount)
		process_add_time(process, claim, NO_CPU);
	account(process, claim, item);
}

/* The thread was on a CPU at @time. With no word of it before, it has been there all along. */
static void note_running(struct thread *thread, uint64_t time)
{
	struct thread_ledger *own = &thread->ledger;
	struct ledger *ledger = &thread->process->ledger;
	const uint64_t since =
		own->is_off_cpu
			? time
			: MAX(MAX(own->running_since ? own->running_since : own->unknown_since,
				  thread->born),
			      ledger->counting_since);

	if (time > since && ledger->is_counting) {
		own->unsampled += (int64_t)(time - since);
		own->on_cpu += time - since;
		ledger->observed += time - since;
	}
	own->running_since = time;
	own->is_off_cpu = false;
}

void ledger_observe(struct thread *thread, uint64_t amount)
{
	thread->ledger.unsampled += (int64_t)amount;
	thread->process->ledger.observed += amount;
}

void ledger_switch(struct thread *thread, uint64_t time, bool is_running)
{
	thread->ledger.is_off_cpu |= is_running;
	note_running(thread, time);
	thread->ledger.is_off_cpu = !is_running;
}

void ledger_forget(struct thread *thread, uint64_t time)
{
	thread->ledger = (struct thread_ledger){ .unknown_since = time };
	watch_skip(thread, time);
}

uint64_t ledger_time_on_cpu(const struct thread *thread, uint64_t now)
{
	const struct thread_ledger *own = &thread->ledger;
	const bool is_running = own->running_since && !own->is_off_cpu;

	return own->on_cpu + (is_running ? now - MIN(now, own->running_since) : 0);
}

static void add_claim(struct thread *thread, uint64_t time, uint64_t amount, stack_id stack,
		      enum thread_state state)
{
	vector_push(&thread->process->ledger.claims,
		    (struct claim){ time, amount, thread->id, stack, state });
	thread->ledger.unsampled -= (int64_t)amount;
}

/*
 * Samples on both sides of a gap do not show where it was spent: a loop that computes and then
 * reads has all its samples in the computing. So callers are given only as far as they also cover
 * the system calls that were seen lately, and not at all if none was.
 */
static stack_id place_kernel_time(const struct thread *thread, stack_id next)
{
	const struct thread_ledger *own = &thread->ledger;
	struct process *process = thread->process;
	stack_id callers = EMPTY_STACK;

	if (own->saw_syscall[0] || own->saw_syscall[1])
		callers = stacks_shared_callers(process, own->last_stack, next);
	for (size_t i = 0; i < ARRAY_SIZE(own->saw_syscall); i++)
		if (own->saw_syscall[i])
			callers = stacks_shared_callers(process, callers, own->syscall_callers[i]);
	return stacks_push_artificial(process, callers, ARTIFICIAL_KERNEL);
}

static void exclude(struct process *process, int64_t amount)
{
	process->ledger.balance -= amount;
	process->ledger.excluded += (uint64_t)amount;
}

static void remember_syscalls(struct thread *thread, const struct cpu_sample *sample)
{
	struct thread_ledger *own = &thread->ledger;
	const size_t block = own->samples / SYSCALL_BLOCK_SAMPLES % 2;
	stack_id *callers = &own->syscall_callers[block];

	if (own->samples++ % SYSCALL_BLOCK_SAMPLES == 0)
		own->saw_syscall[block] = false;
	if (!sample->follows_syscall)
		return;
	*callers = own->saw_syscall[block]
			   ? stacks_shared_callers(thread->process, *callers, sample->stack)
			   : sample->stack;
	own->saw_syscall[block] = true;
}

void ledger_add_sample(struct thread *thread, const struct cpu_sample *sample)
{
	struct thread_ledger *own = &thread->ledger;
	const int64_t duration = (int64_t)sample->duration;
	const bool stalled = own->running_since && !own->is_off_cpu &&
			     sample->time > own->running_since + 2 * sample->duration;

	if (thread->process->collection->traits.sees_switches)
		note_running(thread, sample->time);
	else
		ledger_observe(thread, sample->duration);
	own->unsampled -= duration;
	if (thread->is_paused) {
		exclude(thread->process, duration + MAX(own->unsampled, 0));
		own->unsampled = MIN(own->unsampled, 0);
		return;
	}
	remember_syscalls(thread, sample);
	/* Whole ticks only: a timer that is a little late hides nothing. */
	const int64_t hidden = (own->unsampled + duration / 4) / duration * duration;
	if (hidden > 0 && thread->process->collection->traits.hides_kernel)
		add_claim(thread, sample->time - sample->duration, (uint64_t)hidden,
			  place_kernel_time(thread, sample->stack), STATE_SYSTEM);
	/* Otherwise the CPU stalled right here, as when a virtual machine waits for its host. */
	else if (hidden > duration && stalled)
		add_claim(thread, sample->time - sample->duration, (uint64_t)hidden, sample->stack,
			  sample->state);
	own->sampled_at = sample->time;
	own->last_stack = sample->stack;
	own->last_state = sample->state;

	const struct claim time = { sample->time, sample->duration, thread->id, sample->stack,
				    sample->state };
	if (!sample->is_held)
		process_add_time(thread->process, &time, sample->cpu);
	account(thread->process, &time, QUALITY_SAMPLED_CPU);
	process_count(thread->process, QUALITY_SAMPLES, 1);
}

static int64_t delivered_interval(const struct collection *collection)
{
	return (int64_t)MAX(collection->settings.interval, collection->traits.shortest_interval);
}

/* A thread's last sample also stands for the part of an interval that followed it. */
static void claim_rest(struct thread *thread, uint64_t time)
{
	const struct collection *collection = thread->process->collection;
	struct thread_ledger *own = &thread->ledger;
	const int64_t interval = delivered_interval(collection);

	if (!thread->process->writer || collection->is_full)
		return;
	if (thread->is_paused) {
		exclude(thread->process, MAX(own->unsampled, 0));
		return;
	}
	if (collection->traits.hides_kernel && own->unsampled > 2 * interval)
		add_claim(thread, time, (uint64_t)(own->unsampled - interval),
			  place_kernel_time(thread, own->last_stack), STATE_SYSTEM);
	if (own->last_stack && own->unsampled > 0)
		add_claim(thread, time, (uint64_t)MIN(own->unsampled, 2 * interval),
			  own->last_stack, own->last_state);
}

void ledger_end_thread(struct thread *thread, uint64_t time)
{
	if (thread->process->ledger.is_counting)
		claim_rest(thread, time);
}

static void count_kernel_time(struct process *process, uint64_t amount)
{
	process->ledger.reading += amount;
	process->ledger.balance += (int64_t)amount;
	process->ledger.observed = 0;

	const uint64_t excluded = MIN(amount, process->ledger.excluded);
	process->ledger.excluded -= excluded;
	process_count(process, QUALITY_KERNEL_CPU, amount - excluded);
}

/* Once the process has been reaped, the time that it was seen running is all there is. */
static void read_kernel(struct process *process)
{
	struct ledger *ledger = &process->ledger;
	const uint64_t now = ledger->has_clock ? clock_read(ledger->clock) : 0;
	struct task_stat stat;

	ledger->has_clock = now != 0;
	if (!now) {
		count_kernel_time(process, ledger->observed);
		return;
	}
	if (now <= ledger->reading)
		return;
	count_kernel_time(process, now - ledger->reading);
	if (procfs_stat(process->pid, 0, &stat) && stat.system_time > ledger->system_reading) {
		ledger->system_balance += (int64_t)(stat.system_time - ledger->system_reading);
		ledger->system_reading = stat.system_time;
	}
}

/* On a virtual machine a thread can hold a CPU that the host has taken away: claims then shrink. */
static void pay_claims(struct process *process, int64_t slack)
{
	struct ledger *ledger = &process->ledger;
	const int64_t budget = MAX(ledger->balance, 0);
	int64_t claimed = 0;

	vector_for_each (claim, &ledger->claims)
		claimed += (int64_t)claim->amount;
	vector_for_each (claim, &ledger->claims) {
		if (claimed > budget + slack)
			claim->amount = (uint64_t)((double)claim->amount * (double)budget /
						   (double)claimed);
		write_time(process, claim, QUALITY_INFERRED_CPU);
	}
	ledger->claims.count = 0;
}

static void write_unattributed(struct process *process, int64_t amount)
{
	if (amount <= 0)
		return;
	if (process->collection->is_full) {
		process->ledger.balance -= amount;
		return;
	}

	const int64_t system = MIN(amount, MAX(process->ledger.system_balance, 0));
	struct claim claim = {
		.time = clock_now(),
		.amount = (uint64_t)system,
		.stack = stacks_push_artificial(process, EMPTY_STACK, ARTIFICIAL_UNATTRIBUTED),
		.state = STATE_SYSTEM,
	};
	write_time(process, &claim, QUALITY_UNATTRIBUTED_CPU);
	claim.amount = (uint64_t)(amount - system);
	claim.state = STATE_USER;
	write_time(process, &claim, QUALITY_UNATTRIBUTED_CPU);
}

/* What the threads' next samples and claims may yet account for. */
static int64_t still_expected(const struct process *process)
{
	const uint64_t now = clock_now();
	int64_t expected = KERNEL_LAG;

	vector_for_each (thread, &process->threads) {
		const struct thread_ledger *own = &(*thread)->ledger;

		expected += MAX(own->unsampled, 0);
		if (process->collection->traits.reports_late)
			expected += delivered_interval(process->collection);
		if (own->running_since && !own->is_off_cpu)
			expected += (int64_t)(now - own->running_since);
	}
	return expected;
}

static void pay_out(struct process *process, enum settlement settlement)
{
	const bool is_final = settlement == SETTLE_ALL;

	pay_claims(process, is_final ? 0 : KERNEL_LAG);
	write_unattributed(process,
			   process->ledger.balance - (is_final ? 0 : still_expected(process)));
}

static bool is_open(const struct process *process)
{
	return process->ledger.is_counting && process->writer && !process->awaits_exec;
}

void ledger_settle(struct process *process, enum settlement settlement)
{
	if (!is_open(process))
		return;
	read_kernel(process);
	pay_out(process, settlement);
}

void ledger_hand_over(struct process *process, struct process *image)
{
	struct ledger *old = &process->ledger;

	/* The clock runs on through exec, and by now holds time of the new image too. */
	count_kernel_time(process, old->observed);
	if (is_open(process))
		pay_out(process, SETTLE_ALL);
	image->ledger = (struct ledger){
		.clock = old->clock,
		.has_clock = old->has_clock,
		.is_counting = old->is_counting,
		.counting_since = image->born,
		.reading = old->reading,
		.system_reading = old->system_reading,
	};
	old->is_counting = false;
}

void ledger_set_counting(struct process *process, bool counting)
{
	const uint64_t now = clock_now();

	if (counting == process->ledger.is_counting)
		return;
	vector_for_each (thread, &process->threads) {
		watch_settle(*thread, now, true);
		ledger_end_thread(*thread, now);
		ledger_forget(*thread, 0);
		(*thread)->usage.is_current = false;
	}
	ledger_settle(process, SETTLE_ALL);
	process->ledger.is_counting = counting;
	if (counting)
		take_baseline(process);
}
