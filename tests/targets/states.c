/*
 * Spends about 300 ms in each way that a thread can be off the CPU, and prints the nanoseconds that
 * each really took. It fails if a wait is interrupted.
 */
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "tests/targets/spin.h"

#define TIMED(call) \
	do { \
		const uint64_t start = read_ns(CLOCK_MONOTONIC); \
		call(); \
		printf(#call " %" PRIu64 "\n", read_ns(CLOCK_MONOTONIC) - start); \
	} while (0)

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t taken;
static uint64_t holder_lived;

static NOINLINE void computing(void)
{
	spin_ms(300);
}

static NOINLINE void polling(void)
{
	struct epoll_event event;

	if (epoll_wait(epoll_create(1), &event, 1, 300))
		exit(1);
}

static NOINLINE void napping(void)
{
	for (int i = 0; i < 30; i++)
		if (usleep(10000))
			exit(1);
}

static NOINLINE void *holding(void *unused)
{
	const uint64_t start = read_ns(CLOCK_MONOTONIC);

	pthread_mutex_lock(&mutex);
	pthread_barrier_wait(&taken);
	usleep(300000);
	pthread_mutex_unlock(&mutex);
	holder_lived = read_ns(CLOCK_MONOTONIC) - start;
	return unused;
}

static NOINLINE void locking(void)
{
	pthread_mutex_lock(&mutex);
}

int main(void)
{
	const uint64_t began = read_ns(CLOCK_MONOTONIC);
	pthread_t holder;

	TIMED(computing);
	TIMED(polling);
	TIMED(napping);
	pthread_barrier_init(&taken, NULL, 2);
	pthread_create(&holder, NULL, holding, NULL);
	pthread_barrier_wait(&taken);
	TIMED(locking);
	pthread_join(holder, NULL);

	const uint64_t wall = read_ns(CLOCK_MONOTONIC) - began;
	printf("wall %" PRIu64 "\ntotal %" PRIu64 "\n", wall, wall + holder_lived);
	return 0;
}
