/*
 * crowd IDLE BUSY LATE MILLISECONDS: starts IDLE and BUSY threads and gives the cue "ready". On the
 * cue "go" each busy thread, and then each of LATE new ones, uses that much CPU time.
 */
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/targets/cue.h"
#include "tests/targets/spin.h"

static pthread_barrier_t go;
static double milliseconds;
static _Atomic uint64_t busy_time, late_time;

static NOINLINE void *idle(void *unused)
{
	for (;;)
		pause();
	return unused;
}

static NOINLINE void *busy(void *unused)
{
	pthread_barrier_wait(&go);
	busy_time += spin_ms(milliseconds);
	return unused;
}

static NOINLINE void *late(void *unused)
{
	late_time += spin_ms(milliseconds);
	return unused;
}

static pthread_t start(void *(*run)(void *))
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, run, NULL))
		exit(1);
	return thread;
}

int main(int argc, char **argv)
{
	static pthread_t workers[4096];

	if (argc != 5)
		return 2;

	const long busy_count = strtol(argv[2], NULL, 10);
	milliseconds = strtod(argv[4], NULL);
	pthread_barrier_init(&go, NULL, (unsigned)busy_count + 1);
	for (long i = strtol(argv[1], NULL, 10); i > 0; i--)
		start(idle);
	for (long i = 0; i < busy_count; i++)
		workers[i] = start(busy);
	cue_give("ready");
	cue_await("go");

	const uint64_t before = read_ns(CLOCK_PROCESS_CPUTIME_ID);
	pthread_barrier_wait(&go);
	for (long i = 0; i < busy_count; i++)
		pthread_join(workers[i], NULL);
	for (long i = strtol(argv[3], NULL, 10); i > 0; i--)
		pthread_join(start(late), NULL);
	printf("busy %" PRIu64 "\nlate %" PRIu64 "\ntotal %" PRIu64 "\n", busy_time, late_time,
	       read_ns(CLOCK_PROCESS_CPUTIME_ID) - before);
	fflush(stdout);
	cue_give("done");
	cue_await("stop");
	return 0;
}
