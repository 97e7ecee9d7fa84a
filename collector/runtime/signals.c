#include "config.h"

#include "collector/runtime/signals.h"

#include <string.h>

#include "collector/runtime/hooks.h"
#include "collector/runtime/kernel.h"
#include "collector/runtime/sample.h"
#include "collector/runtime/session.h"
#include "collector/runtime/trace/fpe_watch.h"
#include "collector/runtime/trace/kinds.h"

enum {
	/* Holds a handler of the program and a tick on top of it, each with the vector registers.
	 */
	SMALLEST_SIGNAL_STACK = 12 << 10,
	SWITCH_PATIENCE_MS = 2000,
};

static atomic_bool is_installed;
/* Held to end a session, so that a late tick of the last one cannot end the next. */
static atomic_bool is_switching;
static struct sigaction programs_action;
/* What the program asked for, where ours stands in for it. */
static __thread __attribute__((tls_model("initial-exec"))) stack_t programs_stack;

static bool is_function(const struct sigaction *action)
{
	return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static uint64_t bits_of(const sigset_t *set)
{
	return set->__val[0];
}

static void pass_on(int number, siginfo_t *info, ucontext_t *context)
{
	const struct sigaction *action = &programs_action;
	void (*const handler)(int, siginfo_t *, void *) = action->sa_sigaction;
	const uint64_t mask = bits_of(&context->uc_sigmask) | bits_of(&action->sa_mask) |
			      (action->sa_flags & SA_NODEFER ? 0 : signal_bit(number));

	if (!is_function(action))
		return;
	if (action->sa_flags & SA_RESETHAND)
		programs_action.sa_handler = SIG_DFL;
	KERNEL(rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof(mask));
	handler(number, info, context);
}

/* False if the session is over. */
static bool tick(struct slot *slot, ucontext_t *context)
{
	HELD struct ring *ring = session_hold();

	if (!ring || !session_is_wanted(ring))
		return false;
	/* A tick may outlive its timer. */
	if (slot->tid != kernel_tid() || !slot->timer)
		return true;
	if (slot->is_spare) {
		threads_disarm(slot);
		return true;
	}
	sample_take(ring, slot, context);
	threads_adopt_wanted(ring);
	/* The return from the handler installs it. */
	if (slot->is_adopted && !context->uc_stack.ss_size)
		threads_signal_stack(slot, &context->uc_stack);
	return true;
}

/* No timer is left, and the shared memory is let go. */
static void stop_ticks(void)
{
	/* The kernel's struct sigaction. */
	const struct {
		void (*handler)(int);
		uint64_t flags, restorer, mask;
	} plain = { .handler = programs_action.sa_handler };

	session_close();
	trace_close();
	fpe_watch_stop();
	threads_disarm_all();
	/* A handler of the program stays behind ours, which keeps late ticks from it. */
	if (!is_function(&programs_action) && atomic_exchange(&is_installed, false))
		KERNEL(rt_sigaction, TICK_SIGNAL, &plain, NULL, sizeof(plain.mask));
}

static void on_signal(int number, siginfo_t *info, void *context)
{
	struct slot *slot = threads_of_signal(info);

	if (fpe_take_tick(info, context))
		return;
	if (!slot) {
		if (info->si_code != SI_QUEUE || (uintptr_t)info->si_ptr != RUNTIME_MARK)
			pass_on(number, info, context);
	} else if (!tick(slot, context) && !atomic_exchange(&is_switching, true)) {
		if (!session_key())
			stop_ticks();
		is_switching = false;
	}
}

/* The program's own signal interrupts a system call if its handler says so. */
static int install_handler(void)
{
	const int restarts =
		is_function(&programs_action) ? programs_action.sa_flags & SA_RESTART : SA_RESTART;
	struct sigaction ours = {
		.sa_sigaction = on_signal,
		.sa_flags = SA_SIGINFO | SA_ONSTACK | restarts,
	};

	/* Also the signal of pthread_cancel, which sigfillset leaves out. */
	memset(&ours.sa_mask, 0xff, sizeof(ours.sa_mask));
	return REAL(sigaction)(TICK_SIGNAL, &ours, NULL);
}

void signals_install(void)
{
	struct sigaction old;

	if (REAL(sigaction)(TICK_SIGNAL, NULL, &old))
		return;
	if (old.sa_sigaction != on_signal)
		programs_action = old;
	is_installed = !install_handler();
}

const char *signals_restart(uint64_t key)
{
	/* Unlike nanosleep, select leaves alone what the kernel knows of an interrupted sleep. */
	for (int waited = 0; atomic_exchange(&is_switching, true); waited++) {
		struct timeval pause = { .tv_usec = 1000 };

		if (waited == SWITCH_PATIENCE_MS)
			return "a stopped thread is still ending the last collection";
		KERNEL(select, 0, NULL, NULL, NULL, &pause);
	}
	stop_ticks();

	const char *refusal = session_open(key);
	is_switching = false;
	return refusal;
}

void signals_forked(void)
{
	/* The thread that held it is not here to finish. */
	if (is_switching && !session_key())
		stop_ticks();
	is_switching = false;
}

void signals_raise_mark(void)
{
	const uint64_t tick_bit = signal_bit(TICK_SIGNAL);
	siginfo_t mark = { .si_signo = TICK_SIGNAL, .si_code = SI_QUEUE };
	uint64_t mask = 0;

	mark.si_ptr = (void *)RUNTIME_MARK;
	KERNEL(rt_tgsigqueueinfo, kernel_pid(), kernel_tid(), TICK_SIGNAL, &mark);
	KERNEL(rt_sigprocmask, SIG_UNBLOCK, &tick_bit, &mask, sizeof(mask));
	KERNEL(rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof(mask));
}

static bool is_ours(int number)
{
	return number == TICK_SIGNAL && is_installed && session_is_own_process();
}

static void set_programs_action(const struct sigaction *action)
{
	programs_action = *action;
	install_handler();
}

EXPORTED int sigaction(int sig, const struct sigaction *act, struct sigaction *oact)
{
	if (!is_ours(sig)) {
		const int result = REAL(sigaction)(sig, act, oact);

		if (!result && oact && oact->sa_sigaction == on_signal)
			*oact = programs_action;
		return result;
	}

	const struct sigaction old = programs_action;
	if (act)
		set_programs_action(act);
	if (oact)
		*oact = old;
	return 0;
}

EXPORTED sighandler_t signal(int sig, sighandler_t handler)
{
	if (!is_ours(sig) || handler == SIG_ERR)
		return REAL(signal)(sig, handler);

	const sighandler_t old = programs_action.sa_handler;
	set_programs_action(&(struct sigaction){ .sa_handler = handler, .sa_flags = SA_RESTART });
	return old;
}

/* Whether the mask holds our signal only because it was made by sigfillset. */
static bool blocks_ticks_by_the_way(uint64_t mask)
{
	const uint64_t unrelated = signal_bit(TICK_SIGNAL) | signal_bit(SIGXCPU) |
				   signal_bit(SIGPWR) | signal_bit(SIGSTKFLT);

	return (mask & unrelated) == unrelated && is_installed && !is_function(&programs_action);
}

void signals_admit_ticks(void)
{
	const uint64_t tick_bit = signal_bit(TICK_SIGNAL);
	uint64_t mask = 0;

	KERNEL(rt_sigprocmask, SIG_BLOCK, NULL, &mask, sizeof(mask));
	if (blocks_ticks_by_the_way(mask))
		KERNEL(rt_sigprocmask, SIG_UNBLOCK, &tick_bit, NULL, sizeof(tick_bit));
}

static const sigset_t *without_ticks(int how, const sigset_t *set, sigset_t *copy)
{
	if (!set || how == SIG_UNBLOCK || !blocks_ticks_by_the_way(bits_of(set)))
		return set;
	*copy = *set;
	copy->__val[0] &= ~signal_bit(TICK_SIGNAL);
	return copy;
}

EXPORTED int sigprocmask(int how, const sigset_t *set, sigset_t *oset)
{
	sigset_t copy;

	return REAL(sigprocmask)(how, without_ticks(how, set, &copy), oset);
}

EXPORTED int pthread_sigmask(int how, const sigset_t *newmask, sigset_t *oldmask)
{
	sigset_t copy;

	return REAL(pthread_sigmask)(how, without_ticks(how, newmask, &copy), oldmask);
}

static bool needs_stand_in(const stack_t *stack)
{
	return stack->ss_flags == SS_DISABLE || (!stack->ss_flags && stack->ss_size >= 2048 &&
						 stack->ss_size < SMALLEST_SIGNAL_STACK);
}

/* Our stack stands in where the program has none, or one too small to take a tick as well. */
EXPORTED int sigaltstack(const stack_t *ss, stack_t *oss)
{
	struct slot *slot = threads_find(kernel_tid());
	const stack_t asked = ss ? *ss : programs_stack, before = programs_stack;
	stack_t ours;
	const bool stands_in =
		ss && slot && needs_stand_in(ss) && threads_signal_stack(slot, &ours);
	const int result = REAL(sigaltstack)(stands_in ? &ours : ss, oss);

	if (result || !slot)
		return result;
	if (ss)
		programs_stack = stands_in && !asked.ss_flags ? asked : (stack_t){ 0 };
	if (oss && oss->ss_sp && oss->ss_sp == slot->stack)
		*oss = (stack_t){ .ss_sp = before.ss_sp,
				  .ss_flags = before.ss_size ? oss->ss_flags : SS_DISABLE,
				  .ss_size = before.ss_size };
	return 0;
}
