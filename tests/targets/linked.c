/*
 * Makes known numbers of calls, each lot below a function of its own.
 *   linked straight: one(), two() and three(), with a line written after each.
 *   linked cued:     the same, but lot N waits for the file go.N and then gives done.N.
 *   linked tree:     as cued, in two processes; the child's cues end in "c".
 *   linked family:   lots in a thread, after fork, and in programs started in every way.
 *   linked mixed:    heap, locks, I/O, faults, exceptions and CPU time, in that order.
 */
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>

#include "tests/targets/cue.h"

#define APART __attribute__((noipa))
#define LOT(name, count) \
	static APART void name(void) \
	{ \
		allocate(count); \
	}

static APART void allocate(int count)
{
	while (count--) {
		void *volatile block = malloc(100);

		free(block);
	}
}

LOT(one, 100)
LOT(two, 200)
LOT(three, 300)
LOT(four, 400)
LOT(in_thread, 11)
LOT(in_fork, 13)
LOT(in_program, 17)

static void (*const lots[])(void) = { one, two, three, four };

static int run_straight(void)
{
	for (int i = 0; i < 3; i++) {
		lots[i]();
		if (write(STDOUT_FILENO, "lot\n", 4) != 4)
			return 1;
	}
	return 0;
}

static int run_cued(const char *suffix)
{
	char name[32];

	for (int i = 0; i <= 4; i++) {
		snprintf(name, sizeof(name), "done.%d%s", i, suffix);
		cue_give(name);
		snprintf(name, sizeof(name), "go.%d", i + 1);
		cue_await(name);
		if (i < 4)
			lots[i]();
	}
	return 0;
}

static int run_tree(void)
{
	int status = 0;

	if (!fork()) {
		prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		return run_cued("c");
	}
	run_cued("");
	wait(&status);
	return status != 0;
}

static void *thread_main(void *unused)
{
	in_thread();
	return unused;
}

static APART void spawn_with_vfork(char **arguments)
{
	if (!vfork()) {
		execv(arguments[0], arguments);
		_exit(1);
	}
}

static int run_family(char *self)
{
	char *arguments[] = { self, "program", NULL }, *no_environment[] = { NULL };
	pthread_t thread;
	pid_t child;

	for (int i = 0; i < 10; i++) {
		pthread_create(&thread, NULL, thread_main, NULL);
		pthread_join(thread, NULL);
		if (!fork()) {
			in_fork();
			_exit(0);
		}
		if (!fork()) {
			in_fork();
			execv(self, arguments);
		}
		spawn_with_vfork(arguments);
		posix_spawn(&child, self, NULL, NULL, arguments, no_environment);
		while (wait(NULL) > 0)
			continue;
	}
	one();
	return execv(self, arguments);
}

static APART void waits(void)
{
	static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
	static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
	struct timespec until;

	clock_gettime(CLOCK_REALTIME, &until);
	until.tv_sec += (until.tv_nsec + 20000000) / 1000000000;
	until.tv_nsec = (until.tv_nsec + 20000000) % 1000000000;
	pthread_mutex_lock(&mutex);
	pthread_cond_timedwait(&condition, &mutex, &until);
	pthread_mutex_unlock(&mutex);
}

static APART void writes(void)
{
	const int fd = open("/dev/null", O_WRONLY);

	for (int i = 0; i < 50 && write(fd, "text", 4) == 4; i++)
		continue;
	close(fd);
}

static APART void touches(void)
{
	volatile char *pages =
		mmap(NULL, 64 << 12, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	for (size_t i = 0; i < 64; i++)
		pages[i << 12] = 1;
}

static APART void divides(void)
{
	volatile double zero = 0, result = 0;

	for (int i = 0; i < 7; i++)
		result = 1 / zero;
	(void)result;
}

static APART void spins(void)
{
	for (const clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 10;)
		for (volatile int i = 0; i < 1000000; i++)
			continue;
}

static int run_mixed(void)
{
	one();
	waits();
	writes();
	touches();
	divides();
	spins();
	return 0;
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "straight";

	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	if (!strcmp(mode, "cued"))
		return run_cued("");
	if (!strcmp(mode, "tree"))
		return run_tree();
	if (!strcmp(mode, "family"))
		return run_family(argv[0]);
	if (!strcmp(mode, "mixed"))
		return run_mixed();
	if (!strcmp(mode, "unseen")) /* in a way that the runtime cannot follow */
		return (int)syscall(SYS_execve, argv[0], (char *[]){ argv[0], argv[2], NULL },
				    NULL);
	if (strcmp(mode, "program") != 0)
		return run_straight();
	in_program();
	return 0;
}
