/*
 * fpe_habits HABIT: divides by zero amid one of the things that programs do to SIGFPE and the
 * floating-point environment, and prints what it sees. Divisions in `counted` must be recorded,
 * and it prints their number; those in `maybe_counted` need only do no harm.
 */
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <xmmintrin.h>

#include "tests/targets/cue.h"

#define KEPT __attribute__((noipa))

static volatile double zero, huge = DBL_MAX, sink;
static volatile int integer_zero, integer_sink = 7;
static atomic_int divisions;
static sigjmp_buf escape;
static sigset_t all;
static sem_t done;

KEPT static void counted(void)
{
	divisions++;
	sink = 1 / zero;
	if (!isinf(sink))
		abort();
}

KEPT static void maybe_counted(void)
{
	sink = 2 / zero;
}

KEPT static void divide_integers(void)
{
	integer_sink /= integer_zero;
}

static void show(const char *when)
{
	struct sigaction action;
	sigset_t mask;
	fenv_t environment;

	pthread_sigmask(SIG_BLOCK, NULL, &mask);
	sigaction(SIGFPE, NULL, &action);
	fegetenv(&environment);
	printf("%s: blocked %d, default %d, ignored %d, traps %x, mxcsr %x\n", when,
	       sigismember(&mask, SIGFPE), action.sa_handler == SIG_DFL,
	       action.sa_handler == SIG_IGN, (unsigned)fegetexcept(), environment.__mxcsr);
	fflush(stdout);
}

static void *in_thread(void *name)
{
	counted();
	show(name);
	return NULL;
}

static void in_handler(int number)
{
	(void)number;
	maybe_counted();
	show("handler");
}

static void in_timer(union sigval value)
{
	(void)value;
	maybe_counted();
	sem_post(&done);
}

static void blocking(void)
{
	pthread_attr_t attributes;
	pthread_t thread;
	sigset_t old;

	pthread_attr_init(&attributes);
	pthread_attr_setsigmask_np(&attributes, &all);
	pthread_create(&thread, &attributes, in_thread, "attribute");
	pthread_join(thread, NULL);
	sigprocmask(SIG_BLOCK, &all, &old);
	in_thread("blocked");
	pthread_create(&thread, NULL, in_thread, "inherited");
	pthread_join(thread, NULL);
	sigprocmask(SIG_SETMASK, &old, NULL);
	in_thread("unblocked");
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = in_handler, .sa_mask = all }, NULL);
	raise(SIGUSR1);
	in_thread("after the handler");
	syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, 8);
	in_thread("system call");
}

static void timer(void)
{
	struct sigevent event = { .sigev_notify = SIGEV_THREAD, .sigev_notify_function = in_timer };
	timer_t id;

	timer_create(CLOCK_MONOTONIC, &event, &id);
	timer_settime(id, 0, &(struct itimerspec){ .it_value.tv_nsec = 1 }, NULL);
	while (sem_wait(&done))
		;
	counted();
}

static void sent(void)
{
	int number;

	signal(SIGFPE, SIG_IGN);
	raise(SIGFPE);
	in_thread("ignored");
	sysv_signal(SIGFPE, in_handler);
	raise(SIGFPE);
	in_thread("handled");
	sigprocmask(SIG_BLOCK, &all, NULL);
	raise(SIGFPE);
	maybe_counted();
	sigemptyset(&all);
	sigaddset(&all, SIGFPE);
	sigwait(&all, &number);
	show(number == SIGFPE ? "waited" : "lost");
	sigprocmask(SIG_UNBLOCK, &all, NULL);
	in_thread("unblocked");
}

static void on_trap(int number, siginfo_t *info, void *context)
{
	printf("signal %d, code %d, errno %d, at the pc %d\n", number, info->si_code,
	       info->si_errno,
	       (greg_t)info->si_addr == ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP]);
	siglongjmp(escape, 1);
}

static void trapping(void)
{
	sigaction(SIGFPE, &(struct sigaction){ .sa_sigaction = on_trap, .sa_flags = SA_SIGINFO },
		  NULL);
	if (!sigsetjmp(escape, 1))
		divide_integers();
	in_thread("after integers");
	feenableexcept(FE_OVERFLOW);
	in_thread("enabled");
	if (!sigsetjmp(escape, 1))
		sink = huge * huge;
	in_thread("after the overflow");
	_mm_setcsr(_MM_MASK_MASK & ~_MM_MASK_DIV_ZERO);
	if (!sigsetjmp(escape, 1))
		maybe_counted();
	in_thread("after ldmxcsr");
}

static void linking(void)
{
	static char stacks[2][64 << 10];
	static ucontext_t first, second, last;

	getcontext(&first);
	getcontext(&second);
	first.uc_stack = (stack_t){ .ss_sp = stacks[0], .ss_size = sizeof(stacks[0]) };
	first.uc_link = &second;
	second.uc_stack = (stack_t){ .ss_sp = stacks[1], .ss_size = sizeof(stacks[1]) };
	second.uc_link = &last;
	second.uc_sigmask = all;
	makecontext(&first, counted, 0);
	makecontext(&second, maybe_counted, 0);
	swapcontext(&last, &first);
	in_thread("after the links");
}

/* As the kernel has it: all zeroes is the default. */
static void resetting(void)
{
	const unsigned long action[4] = { 0 };
	unsigned long old[4];
	register long size __asm__("r10");
	long number = SYS_rt_sigaction;

	signal(SIGFPE, SIG_IGN);
	syscall(SYS_rt_sigaction, SIGFPE, action, old, 8);
	printf("it was %lu\n", old[0]);
	in_thread("through syscall");
	size = 8;
	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"(SIGFPE), "S"(action), "d"(0), "r"(size)
			 : "rcx", "r11", "memory");
	for (const clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 5;)
		;
	in_thread("past libc");
}

static void environment(void)
{
	fenv_t saved;

	feholdexcept(&saved);
	in_thread("held");
	feupdateenv(&saved);
	in_thread("updated");
	fesetenv(FE_DFL_ENV);
	in_thread("reset");
	fedisableexcept(FE_ALL_EXCEPT);
	in_thread("disabled");
	feclearexcept(FE_ALL_EXCEPT);
	sink = log(zero) + sqrt(zero - 1) + exp(huge) + remainder(huge, 3) + nearbyint(huge);
	printf("%Lg\n", 1.0L / zero);
	in_thread("libm");
}

static void contexts(void)
{
	static char stack[1 << 17];
	ucontext_t back, other;

	getcontext(&other);
	other.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) };
	other.uc_link = &back;
	other.uc_sigmask = all;
	makecontext(&other, maybe_counted, 0);
	swapcontext(&back, &other);
	in_thread("back");
}

static void children(void)
{
	signal(SIGFPE, SIG_IGN);
	sigprocmask(SIG_BLOCK, &all, NULL);
	if (!fork()) {
		in_thread("forked");
		printf("divisions %d\n", divisions);
		fflush(stdout);
		execl("./fpe_habits", "fpe_habits", "plain", NULL);
	}
	wait(NULL);
	in_thread("parent");
}

static void plain(void)
{
	in_thread("plain");
}

static void masking(void)
{
	counted();
	_mm_setcsr(_MM_MASK_MASK);
	maybe_counted();
}

static void integers(void)
{
	counted();
	divide_integers();
}

static void blocked_integers(void)
{
	sysv_signal(SIGFPE, in_handler);
	sigprocmask(SIG_BLOCK, &all, NULL);
	integers();
}

static void enabled(void)
{
	counted();
	feenableexcept(FE_OVERFLOW);
	sink = huge * huge;
}

static void work_until(const char *cue)
{
	while (!cue_is_given(cue))
		for (volatile int i = 0; i < 100000; i++)
			;
}

/* Tracing comes on between "ready" and "go", and ends between "counted" and "end". */
static void *in_old_thread(void *is_main)
{
	struct timespec start, now;

	work_until("go");
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
	do
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	while (_mm_getcsr() & _MM_MASK_DIV_ZERO && now.tv_sec < start.tv_sec + 10);
	counted();
	cue_give(is_main ? "counted" : "counted2");
	cue_await("end");
	maybe_counted();
	if ((_mm_getcsr() & _MM_MASK_MASK) != _MM_MASK_MASK)
		puts("still unmasked");
	return NULL;
}

static void attached(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, in_old_thread, NULL);
	cue_give("ready");
	in_old_thread(&thread);
	pthread_join(thread, NULL);
}

/* Long enough in a pause for tracing to let go of the thread. */
static void paused(void)
{
	for (int i = 0; i < 2000; i++)
		maybe_counted();
	printf("masked %d\n", !!(_mm_getcsr() & _MM_MASK_DIV_ZERO));
	cue_give("ready");
	in_old_thread("paused");
}

static void flood(void)
{
	for (long i = strtol(getenv("DIVISIONS") ?: "0", NULL, 10); i > 0; i--)
		counted();
}

#define HABIT(name) \
	{ \
#name, name \
	}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} habits[] = { HABIT(blocking),
		       HABIT(timer),
		       HABIT(sent),
		       HABIT(trapping),
		       HABIT(resetting),
		       HABIT(linking),
		       HABIT(environment),
		       HABIT(contexts),
		       HABIT(children),
		       HABIT(plain),
		       HABIT(masking),
		       HABIT(integers),
		       HABIT(blocked_integers),
		       HABIT(enabled),
		       HABIT(attached),
		       HABIT(paused),
		       HABIT(flood) };

	sigfillset(&all);
	sigdelset(&all, SIGINT);
	sem_init(&done, 0, 0);
	for (size_t i = 0; i < sizeof(habits) / sizeof(*habits); i++)
		if (argc > 1 && !strcmp(argv[1], habits[i].name))
			habits[i].run();
	printf("divisions %d\n", divisions);
	return 0;
}
