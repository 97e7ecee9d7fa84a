#include "config.h"

#include "collector/runtime/trace/fpe_watch.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "collector/format/ring.h"
#include "collector/runtime/kernel.h"
#include "collector/runtime/trace/fpe_thread.h"
#include "collector/runtime/trace/fpe_trap.h"

#define PERIOD (10 * MILLISECOND)
#define BLOCKED_LABEL "\nSigBlk:"

enum {
	/* libm masks the exceptions for moments, and so does the kernel for a handler. */
	MASKED_TICKS_OF_A_GAP = 2,
	SWEPT_AT_ONCE = 4,
	/* In nanoseconds. The caller may have been taken out of a system call: let it get back. */
	OWN_DELAY = 200000,
};

/* A tid, and above it the kernel's id of its timer; or 0. */
static _Atomic uint64_t watches[RING_MAX_THREADS];
static atomic_size_t watches_used, next_swept;
static pid_t timer_owner;

static void drop(_Atomic uint64_t *watch, uint64_t value)
{
	if (value && atomic_compare_exchange_strong(watch, &value, 0))
		KERNEL(timer_delete, value >> 32);
}

static void sweep_ended(void)
{
	for (size_t i = 0; i < SWEPT_AT_ONCE && i < watches_used; i++) {
		_Atomic uint64_t *watch = &watches[next_swept++ % watches_used];
		const uint64_t value = *watch;

		if (value && KERNEL(tgkill, timer_owner, (pid_t)value, 0) == -ESRCH)
			drop(watch, value);
	}
}

static bool keep(uint64_t value)
{
	for (size_t i = 0; i < RING_MAX_THREADS; i++) {
		uint64_t none = 0;

		if (watches[i] || !atomic_compare_exchange_strong(&watches[i], &none, value))
			continue;
		for (size_t used = watches_used;
		     used <= i && !atomic_compare_exchange_weak(&watches_used, &used, i + 1);)
			;
		return true;
	}
	return false;
}

static bool watch_thread(pid_t tid, long delay)
{
	const struct itimerspec setting = { .it_interval.tv_nsec = PERIOD,
					    .it_value.tv_nsec = delay };
	struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = TICK_SIGNAL };
	int timer = 0;

	event.sigev_value.sival_ptr = watches;
	event._sigev_un._tid = tid;
	timer_owner = kernel_pid();
	sweep_ended();
	if (KERNEL(timer_create, thread_clock(tid, THREAD_EXACT), &event, &timer))
		return false;
	if (keep((uint64_t)timer << 32 | (uint32_t)tid))
		return !KERNEL(timer_settime, timer, 0, &setting);
	KERNEL(timer_delete, timer);
	return false;
}

/* A thread that waits for the signal would be handed ours. */
void fpe_watch_self(void)
{
	uint64_t mask = 0;

	KERNEL(rt_sigprocmask, SIG_BLOCK, NULL, &mask, sizeof(mask));
	if (!(mask & signal_bit(TICK_SIGNAL)) || !fpe_thread.seems_blocked)
		watch_thread(kernel_tid(), OWN_DELAY);
}

static uint64_t blocked_signals(long tasks, const char *tid)
{
	char text[4096];
	const long folder = KERNEL(openat, tasks, tid, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	const long fd = KERNEL(openat, folder, "status", O_RDONLY | O_CLOEXEC);
	const long size = KERNEL(read, fd, text, sizeof(text) - 1);

	KERNEL(close, fd);
	KERNEL(close, folder);
	text[size > 0 ? size : 0] = '\0';

	const char *label = strstr(text, BLOCKED_LABEL);
	return label ? strtoull(label + strlen(BLOCKED_LABEL), NULL, 16) : 0;
}

static bool is_unreachable(long tasks, const char *name)
{
	const pid_t tid = (pid_t)strtol(name, NULL, 10);

	if (!tid || tid == kernel_tid())
		return false;
	if (blocked_signals(tasks, name) & signal_bit(TICK_SIGNAL))
		return true;
	return !watch_thread(tid, 1) && KERNEL(tgkill, timer_owner, tid, 0) != -ESRCH;
}

/* opendir would allocate. */
unsigned fpe_watch_other_threads(void)
{
	const long tasks = KERNEL(open, "/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	_Alignas(struct dirent64) char entries[1024] = { 0 };
	unsigned unreachable = 0;

	for (long size; (size = KERNEL(getdents64, tasks, entries, sizeof(entries))) > 0;) {
		for (long at = 0; at < size;) {
			const struct dirent64 *entry = (const void *)&entries[at];

			unreachable += is_unreachable(tasks, entry->d_name);
			at += entry->d_reclen;
		}
	}
	KERNEL(close, tasks);
	return unreachable;
}

void fpe_watch_stop(void)
{
	for (size_t i = 0; i < watches_used && timer_owner == kernel_pid(); i++)
		drop(&watches[i], watches[i]);
}

void fpe_watch_forget(void)
{
	for (size_t i = 0; i < watches_used; i++)
		watches[i] = 0;
}

static void tend(struct _libc_fpstate *state, bool is_blocked)
{
	const struct fpe_control control = fpe_control_of(state);
	const bool is_new = !fpe_thread.was_armed;

	if (fpe_is_armed(control) && !is_blocked) {
		fpe_arm(control);
		return;
	}
	if (is_blocked)
		state->mxcsr = fpe_disarmed(control);
	if (!trace_is_recording(TRACED_FPE) && fpe_thread.paused_traps)
		return;

	const bool is_gap =
		++fpe_thread.masked_ticks >= MASKED_TICKS_OF_A_GAP || fpe_thread.paused_traps;
	if (is_gap)
		fpe_tell_gap();
	if ((is_gap || is_new) && !is_blocked)
		state->mxcsr = fpe_arm(control);
	fpe_thread.paused_traps = 0;
}

bool fpe_take_tick(const siginfo_t *info, ucontext_t *context)
{
	struct _libc_fpstate *state = context->uc_mcontext.fpregs;

	if (info->si_code != SI_TIMER || info->si_ptr != watches)
		return false;
	if (!fpe_is_wanted()) {
		state->mxcsr = fpe_disarmed(fpe_control_of(state));
		fpe_watch_stop();
	} else if (!fpe_thread.is_aside) {
		fpe_trap_defend();
		tend(state, fpe_blocks(&context->uc_sigmask));
	}
	return true;
}
