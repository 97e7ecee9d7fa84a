/*
 * debuggee [wait|inspect]: burns 60 ms of CPU time before main and in each of three functions,
 * calls checkpoint() after each, and exits with 7. `wait` first spins until `released` is set.
 * `inspect` instead prints what it has inherited.
 */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "tests/targets/spin.h"

enum {
	PHASE_MS = 60
};

volatile int released, progress;

static NOINLINE __attribute__((constructor)) void before_main(void)
{
	spin_ms(PHASE_MS);
}

#define PHASE(name) \
	static NOINLINE void name(void) \
	{ \
		spin_ms(PHASE_MS); \
	}

PHASE(first)
PHASE(second)
PHASE(third)

static NOINLINE void checkpoint(int number)
{
	progress = number;
}

static void inspect(char **argv)
{
	sigset_t blocked;

	for (; *argv; argv++)
		printf("has argument %s\n", *argv);
	for (char **variable = environ; *variable; variable++)
		printf("has variable %s\n", *variable);
	for (int fd = 0; fd < 1024; fd++)
		if (fcntl(fd, F_GETFD) >= 0)
			printf("has descriptor %d\n", fd);
	sigprocmask(SIG_BLOCK, NULL, &blocked);
	for (int number = 1; number < SIGSYS; number++) {
		struct sigaction action;

		sigaction(number, NULL, &action);
		printf("has signal %d: %d %d\n", number, sigismember(&blocked, number),
		       action.sa_handler == SIG_IGN);
	}
}

static void wait_for_release(void)
{
	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	puts("waiting");
	fflush(stdout);
	while (!released)
		usleep(1000);
}

int main(int argc, char **argv)
{
	if (argc > 1 && strcmp(argv[1], "inspect") == 0) {
		inspect(argv);
		return 0;
	}
	if (argc > 1)
		wait_for_release();
	first();
	checkpoint(1);
	second();
	checkpoint(2);
	third();
	checkpoint(3);
	return 7;
}
