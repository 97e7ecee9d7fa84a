/* guest MODE: does what a library inside a program could get wrong. Fails if it notices harm. */
#include <assert.h>
#include <dlfcn.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "collector/format/ring.h"
#include "tests/targets/spin.h"

#define SPINNER(name) \
	static NOINLINE void *name(void *unused) \
	{ \
		printf(#name " %" PRIu64 "\n", spin_ms(200)); \
		fflush(stdout); \
		return unused; \
	}

SPINNER(with_own_timer)
SPINNER(behind_full_mask)
SPINNER(on_small_stack)
SPINNER(on_alternate_stack)
SPINNER(below_deep_stack)
SPINNER(deaf)
SPINNER(forked)
SPINNER(executed)
SPINNER(after_damage)

static volatile sig_atomic_t received[NSIG];

static void count(int number)
{
	received[number]++;
}

static void on_thread(void *(*function)(void *), size_t stack_size)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, stack_size);
	assert(!pthread_create(&thread, &attributes, function, NULL));
	pthread_join(thread, NULL);
}

/* Without SA_RESTART, the program's own SIGURG ends a wait. */
static void be_interrupted(void)
{
	const struct timespec period = { .tv_nsec = 5000000 };
	struct sigevent event = { .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGURG };
	timer_t timer;
	int ends[2];
	char byte;

	sigaction(SIGURG, &(struct sigaction){ .sa_handler = count }, NULL);
	assert(!pipe(ends) && !timer_create(CLOCK_MONOTONIC, &event, &timer));
	timer_settime(timer, 0, &(struct itimerspec){ period, period }, NULL);
	alarm(30);
	assert(read(ends[0], &byte, 1) < 0);
	timer_delete(timer);
}

static void use_signals(void)
{
	const struct itimerval timer = { { 0, 10000 }, { 0, 10000 } }, off = { 0 };
	sigset_t all, before;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	on_thread(behind_full_mask, 1 << 20);
	pthread_sigmask(SIG_SETMASK, &before, NULL);

	assert(signal(SIGURG, count) == SIG_DFL && signal(SIGPROF, count) == SIG_DFL);
	assert(!setitimer(ITIMER_PROF, &timer, NULL));
	with_own_timer(NULL);
	while (received[SIGPROF] < 5)
		continue;
	setitimer(ITIMER_PROF, &off, NULL);
	raise(SIGURG);
	assert(received[SIGURG] == 1);
	be_interrupted();
}

static void block_ticks(void)
{
	sigset_t one;

	sigemptyset(&one);
	sigaddset(&one, SIGURG);
	sigprocmask(SIG_BLOCK, &one, NULL);
	for (int i = 0; i < 5; i++)
		deaf(NULL);
	sigprocmask(SIG_UNBLOCK, &one, NULL);
}

static void on_user_signal(int number)
{
	on_alternate_stack(NULL);
	count(number);
}

static NOINLINE void descend(int depth)
{
	volatile char frame[2048];

	frame[0] = 0;
	if (depth)
		descend(depth - 1);
	else
		below_deep_stack(NULL);
	(void)frame[0];
}

static void use_stacks(void)
{
	static char room[64 << 10];
	const struct sigaction action = { .sa_handler = on_user_signal, .sa_flags = SA_ONSTACK };
	stack_t before;

	on_thread(on_small_stack, 16 << 10);
	descend(100);
	assert(!sigaltstack(&(stack_t){ .ss_sp = room, .ss_size = sizeof(room) }, &before));
	assert(before.ss_flags == SS_DISABLE);
	sigaction(SIGUSR1, &action, NULL);
	raise(SIGUSR1);
}

/* The libraries are alike, so each takes the addresses of the one before. */
static void load_in_turn(void)
{
	for (int round = 0; round < 40; round++) {
		void *library = dlopen(round % 2 ? "./odd.so" : "./even.so", RTLD_NOW);
		void (*work)(double) = library ? dlsym(library, "work") : NULL;

		assert(work);
		work(round % 2 ? 15 : 5);
		dlclose(library);
	}
}

static void reap(pid_t child)
{
	int status;

	assert(child > 0 && waitpid(child, &status, 0) == child && !status);
}

static void start_children(void)
{
	char *arguments[] = { "./guest", "executed", NULL }, *nothing[] = { NULL };
	pid_t child = fork();

	if (!child)
		exit(forked(NULL) != NULL);
	reap(child);
	if (!(child = vfork())) { /* NOLINT: it is what is tested */
		execve(arguments[0], arguments, nothing);
		_exit(EXIT_FAILURE);
	}
	reap(child);
	assert(!posix_spawn(&child, arguments[0], NULL, NULL, arguments, nothing));
	reap(child);
	assert(!system("exec ./guest 'executed'"));
}

static void scribble(void)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	unsigned long start = 0, end = 0;
	char line[512];

	while (fgets(line, sizeof(line), maps))
		if (strstr(line, "/SYSV"))
			sscanf(line, "%lx-%lx", &start, &end);
	assert(start);
	/* All but the settings and the agent's sign of life, which would end the sampling. */
	for (int round = 0; round < 4; round++) {
		spin_ms(20);
		for (uint32_t *word = (uint32_t *)(start + offsetof(struct ring, founder));
		     word < (uint32_t *)start + 100000; word++)
			*word = (uint32_t)random();
		usleep(50000);
	}
	usleep(500000);
	after_damage(NULL);
}

static void run_executed(void)
{
	executed(NULL);
}

/* guest MODE [FILE] first waits for the file. */
int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} modes[] = {
		{ "signals", use_signals },	{ "deaf", block_ticks },
		{ "stacks", use_stacks },	{ "libraries", load_in_turn },
		{ "children", start_children }, { "executed", run_executed },
		{ "scribble", scribble },
	};

	while (argc > 2 && access(argv[2], F_OK))
		usleep(10000);
	for (size_t i = 0; argc > 1 && i < sizeof(modes) / sizeof(*modes); i++)
		if (!strcmp(argv[1], modes[i].name))
			modes[i].run();
	return 0;
}
