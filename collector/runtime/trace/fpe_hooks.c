#include "config.h"

#include "collector/runtime/trace/fpe_hooks.h"

#include <pthread.h>
#include <setjmp.h>
#include <threads.h>

#include "collector/runtime/hooks.h"
#include "collector/runtime/kernel.h"
#include "collector/runtime/trace/fpe_thread.h"
#include "collector/runtime/trace/fpe_trap.h"
#include "collector/runtime/trace/fpe_watch.h"
#include "collector/runtime/trace/hooks.h"
#include "collector/runtime/trace/readable.h"

/* Each name, and what wraps it. All take at most six integers or pointers. */
#define WRAPPED(X) \
	X(feclearexcept, with_own_mxcsr) \
	X(fedisableexcept, with_own_mxcsr) \
	X(feenableexcept, with_own_mxcsr) \
	X(fegetenv, with_own_mxcsr) \
	X(fegetmode, with_own_mxcsr) \
	X(feholdexcept, with_own_mxcsr) \
	X(fesetenv, with_own_mxcsr) \
	X(fesetexcept, with_own_mxcsr) \
	X(fesetexceptflag, with_own_mxcsr) \
	X(fesetmode, with_own_mxcsr) \
	X(feupdateenv, with_own_mxcsr) \
	X(pthread_sigmask, with_own_mask) \
	X(sigblock, with_own_mask) \
	X(siggetmask, with_own_mask) \
	X(sighold, with_own_mask) \
	X(sigprocmask, with_own_mask) \
	X(sigrelse, with_own_mask) \
	X(sigsetmask, with_own_mask) \
	/* These start threads inside libc, which run the program's code with all blocked. */ \
	X(getaddrinfo_a, with_own_mask) \
	X(mq_notify, with_own_mask) \
	X(timer_create, with_own_mask) \
	X(execv, hand_over) \
	X(execve, hand_over) \
	X(execveat, hand_over) \
	X(execvp, hand_over) \
	X(execvpe, hand_over) \
	X(fexecve, hand_over) \
	X(popen, hand_over) \
	X(posix_spawn, hand_over) \
	X(posix_spawnp, hand_over) \
	X(system, hand_over) \
	X(pthread_create, create_thread) \
	X(thrd_create, create_c11_thread) \
	X(__sigaction, set_action) \
	X(sigaction, set_action) \
	X(bsd_signal, set_lasting_handler) \
	X(signal, set_lasting_handler) \
	X(ssignal, set_lasting_handler) \
	X(__sysv_signal, set_one_shot_handler) \
	X(sysv_signal, set_one_shot_handler) \
	X(sigset, set_disposition) \
	X(sigignore, ignore) \
	X(__longjmp_chk, jump) \
	X(_longjmp, jump) \
	X(longjmp, jump) \
	X(siglongjmp, jump) \
	X(setcontext, set_context) \
	X(swapcontext, swap_context)

enum {
	MAX_BIRTHS = 4096, /* threads that are made but have not yet run */
	MAX_LINKS = 8,	   /* contexts that follow one another; they may form a ring */
};

typedef long any_function(long, long, long, long, long, long);

#define PARAMETERS any_function *real, long a, long b, long c, long d, long e, long f
#define CALL_REAL real(a, b, c, d, e, f)

/* It makes no system call: some programs do this in their inner loops. */
static long with_own_mxcsr(PARAMETERS)
{
	const struct fpe_control before = fpe_current();

	fpe_load(fpe_disarmed(before));

	const long result = CALL_REAL;
	if (fpe_is_armed(before) && trace_is_on(TRACED_FPE))
		fpe_load(fpe_arm(fpe_current()));
	return result;
}

static long with_own_mask(PARAMETERS)
{
	FPE_ASIDE;

	return CALL_REAL;
}

/* The new program inherits the mask, and SIG_IGN. */
static long hand_over(PARAMETERS)
{
	FPE_ASIDE;
	const bool ignores = fpe_trap_uncover_ignoring();
	const long result = CALL_REAL;

	if (ignores)
		fpe_trap_reinstall();
	return result;
}

struct birth {
	_Atomic long start;
	long argument;
};

static struct birth *reserve_birth(long start, long argument)
{
	static struct birth births[MAX_BIRTHS];

	for (size_t i = 0; i < MAX_BIRTHS && start && fpe_is_wanted(); i++) {
		long none = 0;

		if (atomic_compare_exchange_strong(&births[i].start, &none, start)) {
			births[i].argument = argument;
			return &births[i];
		}
	}
	return NULL;
}

/* Ends in a jump, so that no frame of ours is in the thread's stacks. */
static long run_thread(struct birth *birth)
{
	const long argument = birth->argument;
	long (*const start)(long) = (long (*)(long))atomic_exchange(&birth->start, 0);

	fpe_take_thread();
	fpe_watch_self();
	return start(argument);
}

/* The new thread inherits what the program thinks that its maker has, and then arms itself. */
static long create_thread(PARAMETERS)
{
	FPE_ASIDE;
	struct birth *birth = reserve_birth(c, d);
	const long result = birth ? real(a, b, (long)run_thread, (long)birth, 0, 0) : CALL_REAL;

	if (!birth)
		fpe_tell_gap();
	else if ((int)result)
		birth->start = 0;
	return result;
}

static long create_c11_thread(PARAMETERS)
{
	FPE_ASIDE;
	struct birth *birth = reserve_birth(b, c);
	const long result = birth ? real(a, (long)run_thread, (long)birth, 0, 0, 0) : CALL_REAL;

	if (birth && (int)result != thrd_success)
		birth->start = 0;
	return result;
}

static long set_action(PARAMETERS)
{
	return (int)a == SIGFPE ? fpe_trap_action((const void *)b, (void *)c) : CALL_REAL;
}

static long set_handler(sighandler_t handler, int flags)
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = flags }, old = { 0 };

	if (flags & SA_RESTART)
		action.sa_mask.__val[0] = signal_bit(SIGFPE);
	return (long)(fpe_trap_action(&action, &old) ? SIG_ERR : old.sa_handler);
}

static bool is_for_us(long number, long handler)
{
	return (int)number == SIGFPE && (sighandler_t)handler != SIG_ERR;
}

static long set_lasting_handler(PARAMETERS)
{
	return is_for_us(a, b) ? set_handler((sighandler_t)b, SA_RESTART) : CALL_REAL;
}

static long set_one_shot_handler(PARAMETERS)
{
	return is_for_us(a, b) ? set_handler((sighandler_t)b, (int)(SA_RESETHAND | SA_NODEFER))
			       : CALL_REAL;
}

static long set_disposition(PARAMETERS)
{
	const uint64_t bit = signal_bit(SIGFPE);
	const bool holds = (sighandler_t)b == SIG_HOLD;
	struct sigaction old = { 0 };
	uint64_t mask = 0;

	if (!is_for_us(a, b))
		return CALL_REAL;

	FPE_ASIDE;
	fpe_trap_action(holds ? NULL : &(struct sigaction){ .sa_handler = (sighandler_t)b }, &old);
	KERNEL(rt_sigprocmask, holds ? SIG_BLOCK : SIG_UNBLOCK, &bit, &mask, sizeof(mask));
	return (long)(mask & bit ? SIG_HOLD : old.sa_handler);
}

static long ignore(PARAMETERS)
{
	return (int)a == SIGFPE
		       ? fpe_trap_action(&(struct sigaction){ .sa_handler = SIG_IGN }, NULL)
		       : CALL_REAL;
}

/*
 * A mask that libc has saved lacks a block that only seems to be there. One that is the same as
 * now in all else is taken to have had it.
 */
static void follow_saved_mask(const sigset_t *saved)
{
	uint64_t mask = 0;

	if (!fpe_thread.seems_blocked)
		return;
	KERNEL(rt_sigprocmask, SIG_BLOCK, NULL, &mask, sizeof(mask));
	fpe_thread.seems_blocked = mask && mask == saved->__val[0];
}

/* Out of a handler, the thread would stay disarmed. */
static long jump(PARAMETERS)
{
	const struct __jmp_buf_tag *target = (const void *)a;

	fpe_thread.is_aside = false;
	if (!target->__mask_was_saved)
		return CALL_REAL;
	follow_saved_mask(&target->__saved_mask);
	if (fpe_blocks(&target->__saved_mask)) {
		fpe_load(fpe_disarmed(fpe_current()));
		fpe_tell_gap();
	} else if (fpe_is_wanted()) {
		fpe_load(fpe_arm(fpe_current()));
	}
	return CALL_REAL;
}

/* The program may have given a mask of its own to a context that was saved armed. */
static void disarm_if_blocking(ucontext_t *context)
{
	struct _libc_fpstate *state = &context->__fpregs_mem;

	if (fpe_blocks(&context->uc_sigmask) && fpe_ours(fpe_control_of(state))) {
		state->mxcsr = fpe_disarmed(fpe_control_of(state));
		fpe_tell_gap();
	}
}

static bool was_saved_by_libc(const ucontext_t *context)
{
	return context->uc_mcontext.fpregs == &context->__fpregs_mem;
}

/* Or NULL. Only a context on the stack that makecontext was given has one; it may be gone. */
static ucontext_t *link_of(const ucontext_t *context)
{
	const uint64_t sp = (uint64_t)context->uc_mcontext.gregs[REG_RSP];
	ucontext_t *link = context->uc_link;

	return link && sp - (uint64_t)context->uc_stack.ss_sp < context->uc_stack.ss_size &&
			       readable_probe((uint64_t)link) &&
			       readable_probe((uint64_t)&link->__fpregs_mem.mxcsr) &&
			       was_saved_by_libc(link)
		       ? link
		       : NULL;
}

/* libc goes on to a context's link by a call that no hook sees. */
static void prepare_context(ucontext_t *context)
{
	if (!was_saved_by_libc(context))
		return;
	follow_saved_mask(&context->uc_sigmask);
	fpe_thread.flags = context->__fpregs_mem.mxcsr & ALL_FLAGS;
	for (int i = 0; context && i < MAX_LINKS; i++, context = link_of(context))
		disarm_if_blocking(context);
}

static long set_context(PARAMETERS)
{
	prepare_context((ucontext_t *)a);
	return CALL_REAL;
}

static long swap_context(PARAMETERS)
{
	prepare_context((ucontext_t *)b);
	return CALL_REAL;
}

#define NUMBER(name, wrapper) WRAPS_##name,
enum {
	WRAPPED(NUMBER) WRAPS_SYSCALL,
	WRAPPED_COUNT,
};

static struct trace_hook hooks[WRAPPED_COUNT];

#define DEFINE_WRAPPER(name, wrapper) \
	static long traced_##name(long a, long b, long c, long d, long e, long f) \
	{ \
		return wrapper(hooks[WRAPS_##name].real, a, b, c, d, e, f); \
	}
WRAPPED(DEFINE_WRAPPER)

static __attribute__((noinline)) long change_mask(long how, long set, long old, long size)
{
	FPE_ASIDE;

	return ((long (*)(long, ...))hooks[WRAPS_SYSCALL].real)(SYS_rt_sigprocmask, how, set, old,
								size);
}

struct kernel_action {
	sighandler_t handler;
	unsigned long flags;
	void (*restorer)(void);
	unsigned long mask;
};

static __attribute__((noinline)) long change_action(const struct kernel_action *wanted,
						    struct kernel_action *ret_old)
{
	struct sigaction action = { 0 }, old = { 0 };

	if (wanted)
		action = (struct sigaction){ .sa_handler = wanted->handler,
					     .sa_flags = (int)wanted->flags,
					     .sa_restorer = wanted->restorer,
					     .sa_mask.__val = { wanted->mask } };

	const int result = fpe_trap_action(wanted ? &action : NULL, &old);
	if (ret_old && !result)
		*ret_old = (struct kernel_action){ old.sa_handler, (unsigned)old.sa_flags,
						   old.sa_restorer, old.sa_mask.__val[0] };
	return result;
}

/* Ends in a jump, as the call may be a clone. */
static long traced_syscall(long number, long a, long b, long c, long d, long e, long f)
{
	if (number == SYS_rt_sigprocmask)
		return change_mask(a, b, c, d);
	if (number == SYS_rt_sigaction && (int)a == SIGFPE && d == sizeof(uint64_t))
		return change_action((const void *)b, (void *)c);
	return ((long (*)(long, ...))hooks[WRAPS_SYSCALL].real)(number, a, b, c, d, e, f);
}

#define ROW(function, how) { .name = #function, .wrapper = (void *)traced_##function },

static struct trace_hook hooks[WRAPPED_COUNT] = { WRAPPED(ROW) ROW(syscall, ) };

void fpe_hooks_install(void)
{
	trace_hooks_install(hooks, WRAPPED_COUNT);
	for (size_t i = 0; i < WRAPPED_COUNT; i++)
		hooks_divert(hooks[i].real, hooks[i].wrapper);
}
