/*
 * Starts a descendant in every way there is. Each runs this program again with the name of a
 * function in which to spend 60 ms.
 */
#include <pthread.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/targets/spin.h"

#define WORK(name) \
	static NOINLINE void name(void) \
	{ \
		spin_ms(60); \
	}
#define DO_IF_NAMED(name) (strcmp(argv[1], #name) == 0 ? name() : (void)0)

WORK(in_founder)
WORK(in_fork)
WORK(in_vfork)
WORK(in_spawn)
WORK(in_system)
WORK(in_exec)

static void *execute(void *program)
{
	execl(program, program, "in_exec", NULL);
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t thread;
	pid_t child;

	if (argc > 1) {
		DO_IF_NAMED(in_vfork), DO_IF_NAMED(in_spawn), DO_IF_NAMED(in_system),
			DO_IF_NAMED(in_exec);
		return 0;
	}
	execl("/no/such/program", "none", NULL);
	in_founder();
	if (fork() == 0) {
		in_fork();
		_exit(0);
	}
	wait(NULL);
	if (vfork() ==
	    0) { /* NOLINT(clang-analyzer-security.insecureAPI.vfork): it is what is tested */
		execl(argv[0], argv[0], "in_vfork", NULL);
		_exit(1);
	}
	wait(NULL);
	posix_spawn(&child, argv[0], NULL, NULL, (char *[]){ argv[0], "in_spawn", NULL }, environ);
	wait(NULL);
	if (system("exec ./family in_system"))
		return 1;
	/* Not from the main thread, whose id the new program takes over. */
	pthread_create(&thread, NULL, execute, argv[0]);
	pthread_join(thread, NULL);
	return 1;
}
