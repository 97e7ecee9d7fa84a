#include "config.h"

#include "collector/sources/states/watch.h"

#include "collector/base/clock.h"
#include "collector/sources/collection.h"
#include "collector/sources/stacks.h"
#include "collector/sources/states/blocked.h"

/* A debt below this may be no more than the lag of the scheduler's counts. */
#define NOTABLE_DEBT ((int64_t)(30 * NS_PER_MS))
#define SMALL_DEBT ((int64_t)(2 * NS_PER_MS))
/* From the wake-up in a fault to its end. An earlier one was from another sleep. */
#define LONGEST_FAULT_TAIL (100 * NS_PER_US)

enum {
	INSTALMENTS = 8,
	MOST_FAULT_STACKS = 256,
};

void watch_init(struct thread_watch *watch)
{
	*watch = (struct thread_watch){ .schedule_fd = -1, .syscall_fd = -1 };
}

void watch_deinit(struct thread_watch *watch)
{
	vector_deinit(&watch->fault_waits);
	close_and_reset(&watch->schedule_fd);
	close_and_reset(&watch->syscall_fd);
}

void watch_rest(struct thread *thread)
{
	close_and_reset(&thread->watch.syscall_fd);
}

bool watch_read_schedule(struct thread *thread)
{
	struct thread_watch *watch = &thread->watch;
	const struct schedule before = watch->schedule;
	char text[80], *next = text;

	if (procfs_reread(&watch->schedule_fd, thread->process->pid, thread->tid, "schedstat", text,
			  sizeof(text)) <= 0)
		return errno != ESRCH && errno != ENOENT;
	watch->schedule.run = strtoull(next, &next, 10);
	watch->schedule.wait = strtoull(next, &next, 10);
	watch->schedule.slices = strtoull(next, &next, 10);
	thread->process->watch.known_run += watch->schedule.run - before.run;
	if (watch->has_schedule && watch->counted_until) {
		const int64_t waited = (int64_t)(watch->schedule.wait - before.wait);
		const int64_t news = waited - MIN(waited, watch->wait_advanced);

		watch->wait_owed += news;
		watch->debt -= news;
		if (watch->schedule.slices != before.slices)
			watch->wait_advanced = 0;
	}
	watch->has_schedule = true;
	return true;
}

/* By the same measure as the thread's CPU samples, so that the states add up. */
static uint64_t time_on_cpu(const struct thread *thread, uint64_t now)
{
	return thread->process->collection->traits.sees_switches ? ledger_time_on_cpu(thread, now)
								 : thread->watch.schedule.run;
}

void watch_open(struct thread *thread, uint64_t time, bool is_new)
{
	struct thread_watch *watch = &thread->watch;

	watch->counted_until = 0;
	watch->has_schedule |= is_new;
	if (!is_new)
		watch_read_schedule(thread);
	watch->counted_until = time;
	watch->counted_run = is_new ? 0 : time_on_cpu(thread, time);
	watch->voluntary_switches = is_new ? 0 : usage_voluntary_switches(thread);
	watch->debt = watch->wait_owed = watch->wait_advanced = 0;
	watch->is_blocked = false;
}

/* Returns the time that has passed. */
static int64_t count_until(struct thread *thread, uint64_t now)
{
	struct thread_watch *watch = &thread->watch;
	const int64_t passed = (int64_t)(now - MIN(now, watch->counted_until));
	const uint64_t run = time_on_cpu(thread, now);

	watch->debt += passed - (int64_t)(run - watch->counted_run);
	watch->counted_run = run;
	watch->counted_until += (uint64_t)passed;
	return passed;
}

static void write_time(struct thread *thread, enum thread_state state, stack_id stack,
		       uint64_t amount)
{
	struct process *process = thread->process;

	if (!amount || thread->is_paused || !process_takes_event(process))
		return;
	if (!stack)
		stack = stacks_push_artificial(process, EMPTY_STACK, ARTIFICIAL_UNATTRIBUTED);
	process_add_time(
		process,
		&(struct claim){ thread->watch.counted_until, amount, thread->id, stack, state },
		NO_CPU);
}

static void write_blockage(struct thread *thread)
{
	struct thread_watch *watch = &thread->watch;

	write_time(thread, watch->blockage.state, watch->blockage.stack, watch->unwritten);
	watch->unwritten = 0;
}

static void charge_blockage(struct thread_watch *watch, int64_t amount)
{
	if (watch->blockage.state == STATE_TEXT_FAULT || watch->blockage.state == STATE_DATA_FAULT)
		watch->polled_fault_time += (uint64_t)MAX(amount, 0);
	watch->unwritten += (uint64_t)MAX(amount, 0);
	watch->debt -= MAX(amount, 0);
}

/* A wait for a CPU follows a wake-up, or interrupts the code that was last seen running. */
static void write_wait(struct thread *thread, bool near_blockage, int64_t at_least)
{
	struct thread_watch *watch = &thread->watch;
	const stack_id running = thread->ledger.last_stack, blocked = watch->blockage.stack;
	const bool blocked_last = near_blockage || watch->blocked_at > thread->ledger.sampled_at;
	const stack_id stack = (blocked_last && blocked) || !running ? blocked : running;

	if (watch->wait_owed <= at_least || (!stack && at_least))
		return;
	write_time(thread, STATE_WAIT, stack, (uint64_t)watch->wait_owed);
	watch->wait_owed = 0;
}

void watch_skip(struct thread *thread, uint64_t time)
{
	struct thread_watch *watch = &thread->watch;

	watch->counted_run = time_on_cpu(thread, time);
	/* An idle thread is not affected. */
	if (watch->counted_until && watch->is_active)
		watch->counted_until = MAX(watch->counted_until, time);
}

static bool has_unseen_sleeps(struct thread *thread)
{
	return usage_voluntary_switches(thread) > thread->watch.voluntary_switches;
}

void watch_released(struct thread *thread)
{
	struct thread_watch *watch = &thread->watch;

	if (!watch->counted_until || watch->is_blocked || !watch_read_schedule(thread) ||
	    has_unseen_sleeps(thread))
		return;
	count_until(thread, clock_now());
	watch->wait_owed += MAX(watch->debt, 0);
	watch->debt = MIN(watch->debt, 0);
}

void watch_delayed(struct thread *thread, uint64_t amount)
{
	thread->watch.voluntary_switches++;
	thread->watch.wait_owed += (int64_t)amount;
	thread->watch.debt -= (int64_t)amount;
}

void watch_held(struct thread *thread, stack_id stack, uint64_t amount)
{
	struct thread_watch *watch = &thread->watch;

	if (!watch->counted_until)
		return;
	watch->voluntary_switches++;
	watch->debt -= (int64_t)amount;
	watch->stop_owed += amount;
	if (watch->stop_owed < thread->process->collection->settings.interval)
		return;
	write_time(thread, STATE_STOP, stack, watch->stop_owed);
	watch->stop_owed = 0;
}

void watch_switched(struct thread *thread, uint64_t time, bool is_running, bool is_preempted)
{
	struct thread_watch *watch = &thread->watch;

	if (is_running && !watch->woke)
		watch->woke = time;
	if (!is_running && !is_preempted) {
		watch->fell_asleep = time;
		watch->woke = 0;
	}
}

void watch_faulted(struct thread *thread, struct blockage fault, uint64_t time)
{
	struct thread_watch *watch = &thread->watch;

	if (!watch->fell_asleep || time - watch->woke > LONGEST_FAULT_TAIL)
		return;

	const uint64_t amount = watch->woke - watch->fell_asleep;
	watch->fell_asleep = 0;
	vector_for_each (wait, &watch->fault_waits)
		if (wait->where.stack == fault.stack && wait->where.state == fault.state) {
			wait->amount += amount;
			return;
		}
	if (watch->fault_waits.count < MOST_FAULT_STACKS)
		vector_push(&watch->fault_waits, (struct fault_wait){ fault, amount });
}

/* Write as much of @amount as page faults explain, and return the rest. */
static uint64_t write_fault_waits(struct thread *thread, uint64_t amount)
{
	struct thread_watch *watch = &thread->watch;
	uint64_t total = 0;

	vector_for_each (wait, &watch->fault_waits)
		total += wait->amount;

	const uint64_t explained = MIN(amount, total - MIN(total, watch->polled_fault_time));
	vector_for_each (wait, &watch->fault_waits) {
		const uint64_t share =
			(uint64_t)((unsigned __int128)explained * wait->amount / MAX(total, 1));

		write_time(thread, wait->where.state, wait->where.stack, share);
		amount -= share;
	}
	watch->fault_waits.count = 0;
	watch->polled_fault_time = 0;
	return amount;
}

/* Time off the CPU that no poll saw. It was a sleep only if there were more than we saw begin. */
static void write_off_debt(struct thread *thread, int64_t amount)
{
	struct thread_watch *watch = &thread->watch;
	const uint64_t switches = usage_voluntary_switches(thread);

	/* Otherwise we or the host had the CPU, or it waits for one even now and the count will
	 * follow. */
	if (switches > watch->voluntary_switches) {
		write_time(thread, STATE_SLEEP, EMPTY_STACK,
			   write_fault_waits(thread, (uint64_t)amount));
	} else {
		watch->wait_owed += amount;
		watch->wait_advanced += watch->is_blocked ? 0 : amount;
	}
	watch->voluntary_switches = switches;
	watch->debt -= amount;
}

static void enter_blockage(struct thread *thread, struct blockage found, int64_t passed,
			   int64_t tick)
{
	struct thread_watch *watch = &thread->watch;

	watch->voluntary_switches++;
	/* More than sampling leaves by chance: it is from before this wait, and not for it to pay.
	 */
	if (watch->debt - passed > MAX(INSTALMENTS * tick, NOTABLE_DEBT / 2) ||
	    (watch->debt - passed > NOTABLE_DEBT / 2 && !has_unseen_sleeps(thread))) {
		write_off_debt(thread, watch->debt - passed);
		write_wait(thread, false, 1);
	}
	if (found.state != watch->blockage.state || found.stack != watch->blockage.stack)
		write_blockage(thread);
	watch->blockage = found;
	charge_blockage(watch,
			MIN(passed + (watch->debt - passed) / INSTALMENTS, watch->debt + tick));
}

/* Returns how much of @passed is left for what the thread does now. */
static int64_t leave_blockage(struct thread_watch *watch, int64_t passed, int64_t tick,
			      uint64_t waited)
{
	/* Once woken it looked blocked for as long as it waited for a CPU. */
	if ((int64_t)waited > passed) {
		const uint64_t excess = MIN(waited - (uint64_t)passed, watch->unwritten);

		watch->unwritten -= excess;
		watch->debt += (int64_t)excess;
	}
	if (passed <= 2 * tick)
		return passed;
	/* A thread that lay idle was not polled, and lay where it was for all but the last tick. */
	charge_blockage(watch, MIN(passed - tick, watch->debt));
	return tick;
}

static enum poll_result look(struct thread *thread, struct blockage *found)
{
	const bool wants_stack = thread->watch.counted_until != 0;

	/* The engine has just told us, and knows better. */
	if (thread->process->collection->traits.sees_switches && thread->ledger.running_since &&
	    !thread->ledger.is_off_cpu)
		return POLL_RUNNING;

	return blocked_find(thread, wants_stack ? found : NULL);
}

enum poll_result watch_poll(struct thread *thread, uint64_t tick)
{
	struct thread_watch *watch = &thread->watch;
	const struct schedule before = watch->schedule;
	const bool was_blocked = watch->is_blocked;
	struct blockage found = watch->blockage;

	if (!watch_read_schedule(thread))
		return POLL_GONE;

	const bool stayed = was_blocked && !watch->has_moved &&
			    watch->schedule.slices == before.slices &&
			    watch->schedule.run == before.run;
	watch->has_moved = false;
	const enum poll_result result = stayed ? POLL_UNCHANGED : look(thread, &found);
	/* A zombie may be reported much later, as a main thread is after all the others. */
	if (result == POLL_GONE && !thread->process->collection->traits.sees_switches)
		watch_settle(thread, clock_now(), true);
	if (result == POLL_GONE)
		return result;
	watch->is_blocked = result != POLL_RUNNING;
	if (!watch->counted_until)
		return result;

	int64_t passed = count_until(thread, clock_now());
	if (was_blocked && !stayed)
		passed = leave_blockage(watch, passed, (int64_t)tick,
					watch->schedule.wait - before.wait);
	if (result == POLL_UNCHANGED)
		charge_blockage(watch, MIN(passed, watch->debt + (int64_t)tick));
	else if (result == POLL_BLOCKED)
		enter_blockage(thread, found, passed, (int64_t)tick);
	else
		write_blockage(thread);
	if (result == POLL_RUNNING && watch->debt > NOTABLE_DEBT)
		write_off_debt(thread, watch->debt);
	if (watch->is_blocked)
		watch->blocked_at = watch->counted_until;
	write_wait(thread, was_blocked, (int64_t)tick);
	return result;
}

static bool was_brief(const struct thread_watch *watch)
{
	return watch->blocked_at - MIN(watch->last_change, watch->blocked_at) <
	       (uint64_t)SMALL_DEBT;
}

void watch_settle(struct thread *thread, uint64_t time, bool is_last)
{
	struct thread_watch *watch = &thread->watch;

	if (!watch->counted_until)
		return;
	/* An active thread is counted by its polls, which know what to charge. */
	if (is_last || !watch->is_active) {
		const int64_t passed = count_until(thread, time);

		/* A wait that had only just begun when it was last seen may be long over. */
		const int64_t stayed =
			is_last && watch->is_active && was_brief(watch) ? SMALL_DEBT : passed;

		if (watch->is_blocked)
			charge_blockage(watch, MIN(MIN(passed, stayed), watch->debt));
	}
	if (is_last && watch->blockage.stack && watch->debt < SMALL_DEBT)
		charge_blockage(watch, watch->debt);
	if (watch->debt > (is_last ? 0 : NOTABLE_DEBT))
		write_off_debt(thread, watch->debt);
	write_blockage(thread);
	write_wait(thread, false, is_last ? 0 : 1);
	if (is_last)
		watch->counted_until = 0;
}
