#include "config.h"

#include "collector/runtime/threads.h"

#include <errno.h>
#include <sys/mman.h>

#include "collector/runtime/kernel.h"
#include "collector/runtime/session.h"

/* Only a tick can change a timer, so a new interval never waits longer than this. */
#define LONGEST_PERIOD (10 * MILLISECOND)

enum {
	RESERVED = -1,
	/* The program's own SA_ONSTACK handlers come to run here too. */
	SIGNAL_STACK_SIZE = 256 << 10,
	GUARD_SIZE = 4096,
	/*
	 * In nanoseconds. The thread that loads the runtime may have been taken out of a system
	 * call, which a tick would end with EINTR before it is back in there.
	 */
	OWN_DELAY = 2000000,
	/* The first tick of all counts, or a short thread would have none. */
	FIRST_DELAY = 20000,
};

static struct slot slots[RING_MAX_THREADS];
static atomic_size_t slots_used;
static atomic_bool is_adopting;

#define for_each_slot(each) \
	for (struct slot * (each) = slots; (each) < slots + slots_used; (each)++)

struct slot *threads_reserve(void)
{
	for (size_t i = 0; i < RING_MAX_THREADS; i++) {
		pid_t nobody = 0;

		if (slots[i].tid ||
		    !atomic_compare_exchange_strong(&slots[i].tid, &nobody, RESERVED))
			continue;
		for (size_t used = slots_used; used <= i;)
			if (atomic_compare_exchange_weak(&slots_used, &used, i + 1))
				break;
		return &slots[i];
	}
	return NULL;
}

void threads_disarm(struct slot *slot)
{
	const int timer = atomic_exchange(&slot->timer, 0);

	if (timer && slot->timer_owner == kernel_pid())
		KERNEL(timer_delete, timer - 1);
}

void threads_disarm_all(void)
{
	for_each_slot (slot)
		threads_disarm(slot);
}

void threads_release(struct slot *slot)
{
	threads_disarm(slot);
	slot->is_spare = slot->is_adopted = false;
	slot->tid = 0;
}

struct cpu_times threads_read_times(pid_t tid)
{
	return (struct cpu_times){
		.exact = kernel_clock(thread_clock(tid, THREAD_EXACT)),
		.ticks = kernel_clock(thread_clock(tid, THREAD_TICKS)),
		.user_ticks = kernel_clock(thread_clock(tid, THREAD_USER_TICKS)),
	};
}

static long period_for(uint64_t interval)
{
	return (long)(interval < LONGEST_PERIOD ? interval : LONGEST_PERIOD);
}

static void set_timer(struct slot *slot, long period, long delay)
{
	const struct itimerspec setting = { .it_interval.tv_nsec = period,
					    .it_value.tv_nsec = delay };
	const int timer = slot->timer;

	slot->period = (uint64_t)period;
	if (timer)
		KERNEL(timer_settime, timer - 1, 0, &setting);
}

void threads_follow_interval(struct slot *slot, uint64_t interval)
{
	const long period = period_for(interval);

	if ((uint64_t)period != slot->period)
		set_timer(slot, period, period);
}

bool threads_postpone_tick(void)
{
	struct slot *slot = threads_find(kernel_tid());

	if (!slot || !slot->timer)
		return false;
	set_timer(slot, (long)slot->period, OWN_DELAY);
	return true;
}

/* Also if the agent has died: it takes a tick to let go of its memory. */
static bool arm(struct slot *slot, long delay)
{
	HELD struct ring *ring = session_hold();
	const pid_t tid = slot->tid;
	struct sigevent event = {
		.sigev_notify = SIGEV_THREAD_ID,
		.sigev_signo = TICK_SIGNAL,
		.sigev_value.sival_ptr = slot,
		._sigev_un._tid = tid,
	};
	int timer = 0, none = 0;

	if (slot->timer)
		return true;
	if (!ring || KERNEL(timer_create, thread_clock(tid, THREAD_EXACT), &event, &timer))
		return false;
	slot->timer_owner = kernel_pid();
	if (!atomic_compare_exchange_strong(&slot->timer, &none, timer + 1)) {
		KERNEL(timer_delete, timer);
		return true;
	}

	/* The session may have been closed meanwhile, and its timers deleted without this one. */
	HELD struct ring *still_open = session_hold();
	if (!still_open) {
		threads_disarm(slot);
		return false;
	}
	slot->last = threads_read_times(tid);
	set_timer(slot, period_for(ring->control.interval), delay);
	return true;
}

bool threads_signal_stack(struct slot *slot, stack_t *ret)
{
	if (!slot->stack) {
		const long start =
			KERNEL(mmap, NULL, GUARD_SIZE + SIGNAL_STACK_SIZE, PROT_READ | PROT_WRITE,
			       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1);

		if (start < 0)
			return false;
		KERNEL(mprotect, start, GUARD_SIZE, PROT_NONE);
		slot->stack = (char *)start + GUARD_SIZE;
	}
	*ret = (stack_t){ .ss_sp = slot->stack, .ss_size = SIGNAL_STACK_SIZE };
	return true;
}

static stack_t current_signal_stack(void)
{
	stack_t stack = { 0 };

	KERNEL(sigaltstack, NULL, &stack);
	return stack;
}

void threads_enter(struct slot *slot)
{
	const pid_t tid = kernel_tid();
	stack_t stack;

	slot->tid = tid;
	for_each_slot (other) {
		if (other != slot && other->tid == tid) {
			other->is_spare = true;
			threads_disarm(other);
		}
	}
	if ((current_signal_stack().ss_flags & SS_DISABLE) && threads_signal_stack(slot, &stack))
		KERNEL(sigaltstack, &stack);
	arm(slot, FIRST_DELAY);
}

void threads_leave(struct slot *slot)
{
	const stack_t none = { .ss_flags = SS_DISABLE };

	threads_disarm(slot);
	/* A thread that exits from a handler stands on the stack to its end. */
	if (current_signal_stack().ss_sp == slot->stack && KERNEL(sigaltstack, &none))
		slot->is_adopted = true;
	else
		threads_release(slot);
}

struct slot *threads_find(pid_t tid)
{
	for_each_slot (slot) {
		if (slot->tid == tid && !slot->is_spare)
			return slot;
	}
	return NULL;
}

static bool has_twin(const struct slot *slot)
{
	for_each_slot (other) {
		if (other != slot && other->tid == slot->tid && !other->is_spare)
			return true;
	}
	return false;
}

/* The thread may be entering at this moment. Each side looks for the other after it has shown up.
 */
static bool adopt(pid_t tid, long delay)
{
	struct slot *slot = threads_find(tid);

	if (slot)
		return arm(slot, delay);
	if (!(slot = threads_reserve()))
		return false;
	slot->tid = tid;
	if (has_twin(slot)) {
		threads_release(slot);
		return false;
	}
	slot->is_adopted = true;
	return arm(slot, delay);
}

static void adopt_and_report(pid_t tid, long delay)
{
	if (adopt(tid, delay))
		session_report(&(struct news){ .type = RING_ADOPTED, .tid = tid });
}

static void release_ended(pid_t pid)
{
	for_each_slot (slot) {
		if (slot->is_adopted && KERNEL(tgkill, pid, slot->tid, 0) == -ESRCH)
			threads_release(slot);
	}
}

void threads_adopt_wanted(const struct ring *ring)
{
	static _Atomic uint64_t seen;
	const uint64_t round = ring_key((int)ring->control.wanted_round, ring->control.token);
	const pid_t pid = session_pid(), self = kernel_tid();
	bool has_swept = false, wants_self = false;

	if (seen == round || atomic_exchange(&is_adopting, true))
		return;
	seen = round;
	for (size_t i = 0; i < ring->control.wanted_count && i < RING_MAX_THREADS; i++) {
		const pid_t tid = ring->wanted[i].tid;

		if (ring->wanted[i].pid != pid || tid <= 0)
			continue;
		if (!has_swept)
			release_ended(pid);
		has_swept = true;
		if (tid == self)
			wants_self = true;
		else
			adopt_and_report(tid, FIRST_DELAY);
	}
	if (wants_self) /* last: see OWN_DELAY */
		adopt_and_report(self, OWN_DELAY);
	is_adopting = false;
}

struct slot *threads_forked(struct slot *own)
{
	const void *stack = current_signal_stack().ss_sp;

	is_adopting = false; /* another thread may have been in the middle of a tick */
	/* Timers are not inherited, and their ids may come to mean the program's own. */
	for_each_slot (slot) {
		slot->timer = 0;
		if (stack && slot->stack == stack)
			own = slot;
	}
	for_each_slot (slot) {
		if (slot != own)
			threads_release(slot);
	}
	if (own)
		own->is_spare = own->is_adopted = false;
	return own ? own : threads_reserve();
}

struct slot *threads_of_signal(const siginfo_t *info)
{
	const uintptr_t offset = (uintptr_t)info->si_value.sival_ptr - (uintptr_t)slots;

	return info->si_code == SI_TIMER && offset < sizeof(slots) ? info->si_value.sival_ptr
								   : NULL;
}

uint64_t threads_take_rest(void)
{
	struct slot *slot = threads_find(kernel_tid());

	if (!slot || !slot->timer)
		return 0;

	const uint64_t last = slot->last.exact;
	slot->last.exact = kernel_clock(CLOCK_THREAD_CPUTIME_ID);
	return slot->last.exact - last;
}
