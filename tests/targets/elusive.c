/*
 * elusive MODE: gives the cue "ready", and after the cue "go" prints the CPU time of `measured`.
 *   relay     every thread works briefly, starts the next and ends
 *   headless  the main thread has exited
 *   exec      a thread other than the main one executes `elusive alone`
 */
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/targets/cue.h"
#include "tests/targets/spin.h"

#define MEASURED_MS 300

static uint64_t used;
static char *program;

static NOINLINE void measured(double milliseconds)
{
	used += spin_ms(milliseconds);
	if (used < MEASURED_MS * UINT64_C(1000000))
		return;
	printf("measured %" PRIu64 "\n", used);
	fflush(stdout);
	cue_give("done");
	cue_await("stop");
	exit(0);
}

static void start(void *(*run)(void *))
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, run, NULL))
		exit(1);
	pthread_detach(thread);
}

static void *relay(void *unused)
{
	if (cue_is_given("go"))
		measured(10);
	else
		spin_ms(0.3);
	start(relay);
	return unused;
}

static void *headless(void *unused)
{
	cue_await("go");
	measured(MEASURED_MS);
	return unused;
}

static void *execute(void *unused)
{
	cue_await("go");
	execl(program, program, "alone", NULL);
	return unused;
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";

	program = argv[0];
	if (!strcmp(mode, "alone"))
		measured(MEASURED_MS);
	start(!strcmp(mode, "relay") ? relay : !strcmp(mode, "exec") ? execute : headless);
	cue_give("ready");
	if (!strcmp(mode, "headless"))
		pthread_exit(NULL);
	for (;;)
		pause();
}
