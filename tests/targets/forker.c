/*
 * forker wait|leave [PROGRAM]: burns 60 ms of CPU time and forks. The child burns 60 ms in each of
 * two functions, and then executes PROGRAM. The parent waits for it and burns 60 ms, or just exits.
 */
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/targets/spin.h"

#define PHASE(name) \
	static NOINLINE void name(void) \
	{ \
		spin_ms(60); \
	}

PHASE(before_fork)
PHASE(child_early)
PHASE(child_late)
PHASE(parent_late)

int main(int argc, char **argv)
{
	before_fork();
	if (fork() == 0) {
		child_early();
		child_late();
		if (argc > 2)
			execv(argv[2], argv + 2);
		return 0;
	}
	if (argc > 1 && strcmp(argv[1], "wait") == 0) {
		wait(NULL);
		parent_late();
	}
	return 0;
}
