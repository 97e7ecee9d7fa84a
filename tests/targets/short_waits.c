/*
 * short_waits IDLE_THREADS WAITS: waits 2 ms at a time, seven times in ten under `often` and else
 * under `seldom`, beside threads that do nothing. Prints the nanoseconds of each, and of all
 * threads.
 */
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/targets/spin.h"

static uint64_t starts;

static NOINLINE void *idle(void *unused)
{
	pause();
	return unused;
}

ALWAYS_INLINE uint64_t wait_briefly(void)
{
	const uint64_t start = read_ns(CLOCK_MONOTONIC);

	if (usleep(2000))
		exit(1);
	return read_ns(CLOCK_MONOTONIC) - start;
}

static NOINLINE uint64_t often(void)
{
	return wait_briefly();
}

static NOINLINE uint64_t seldom(void)
{
	return wait_briefly();
}

int main(int argc, char **argv)
{
	uint64_t in_often = 0, in_seldom = 0;
	pthread_attr_t small;
	pthread_t thread;

	if (argc < 3)
		return 2;

	const uint64_t threads = strtoul(argv[1], NULL, 10), waits = strtoul(argv[2], NULL, 10);
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 128 << 10);
	starts = read_ns(CLOCK_MONOTONIC);
	for (uint64_t i = 0; i < threads; i++) {
		starts += read_ns(CLOCK_MONOTONIC);
		if (pthread_create(&thread, &small, idle, NULL))
			return 1;
	}
	for (uint64_t i = 0; i < waits; i++) {
		if (i % 10 < 7)
			in_often += often();
		else
			in_seldom += seldom();
	}
	printf("often %" PRIu64 "\nseldom %" PRIu64 "\ntotal %" PRIu64 "\ncpu %" PRIu64 "\n",
	       in_often, in_seldom, (threads + 1) * read_ns(CLOCK_MONOTONIC) - starts,
	       read_ns(CLOCK_PROCESS_CPUTIME_ID));
	return 0;
}
