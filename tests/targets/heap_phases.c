/*
 * Goes through four phases. Each frees half of the 200 blocks of the one before it, and half of
 * what is left of the one before that, and then makes its own. Phase N starts at the cue goN, and
 * ends with doneN. With an argument it forks and executes that program instead.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "tests/targets/cue.h"

enum {
	PHASES = 4,
	BLOCKS = 200,
};

static void *volatile blocks[PHASES][BLOCKS];

/* The blocks of phase N have 100 + N bytes. */
static __attribute__((noipa)) void phase(int number)
{
	for (int i = 0; number >= 1 && i < BLOCKS / 2; i++)
		free(blocks[number - 1][i]);
	for (int i = BLOCKS / 2; number >= 2 && i < BLOCKS * 3 / 4; i++)
		free(blocks[number - 2][i]);
	for (int i = 0; i < BLOCKS; i++)
		blocks[number][i] = malloc(100 + (size_t)number);
}

static int descend(char **command)
{
	phase(0);
	if (!fork()) {
		phase(1);
		_exit(0);
	}
	wait(NULL);
	if (!fork()) {
		phase(1);
		execv(command[0], command);
		_exit(1);
	}
	wait(NULL);
	return 0;
}

int main(int argc, char **argv)
{
	char cue[16];

	if (argc > 1)
		return descend(argv + 1);
	for (int number = 0; number < PHASES; number++) {
		snprintf(cue, sizeof(cue), "go%d", number);
		cue_await(cue);
		phase(number);
		snprintf(cue, sizeof(cue), "done%d", number);
		cue_give(cue);
	}
	cue_await("end");
	return 0;
}
