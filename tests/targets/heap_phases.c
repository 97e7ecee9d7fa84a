/*
 * Goes through four phases. Each frees half of the 200 blocks of the one before it, and half of
 * what is left of the one before that, and then makes its own. Phase N starts at the cue goN, and
 * ends with doneN. With an argument it forks and executes that program instead, and with
 * `starved` it runs phase 1 in a thread that can map no memory, and so can record nothing.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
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

static void *starve(void *unused)
{
	struct rlimit limit;

	getrlimit(RLIMIT_AS, &limit);
	setrlimit(RLIMIT_AS, &(struct rlimit){ 0, limit.rlim_max });
	phase(1);
	setrlimit(RLIMIT_AS, &limit);
	return unused;
}

static int lose_calls(void)
{
	pthread_t thread;

	phase(0);
	pthread_create(&thread, NULL, starve, NULL);
	pthread_join(thread, NULL);
	phase(2);
	phase(3);
	return 0;
}

int main(int argc, char **argv)
{
	char cue[16];

	if (argc > 1)
		return strcmp(argv[1], "starved") ? descend(argv + 1) : lose_calls();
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
