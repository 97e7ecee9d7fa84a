#include "config.h"

#include "collector/sources/trace/threshold.h"

#include <pthread.h>

#include "collector/base/clock.h"
#include "collector/base/macros.h"

enum {
	ROUNDS = 5,
	LOCKS_PER_ROUND = 20,
	TIMES_THE_MEAN = 6,
};

static uint64_t time_free_locks(void)
{
	pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
	uint64_t slowest = 0, sum = 0;

	for (int i = 0; i < LOCKS_PER_ROUND; i++) {
		const uint64_t start = clock_now();

		pthread_mutex_lock(&mutex);
		const uint64_t time = clock_now() - start;
		pthread_mutex_unlock(&mutex);
		slowest = MAX(slowest, time);
		sum += time;
	}
	return MAX(slowest, TIMES_THE_MEAN * sum / LOCKS_PER_ROUND);
}

/* The best round counts: one in which we lost the CPU would hide every wait up to that long. */
static uint64_t calibrate(void)
{
	uint64_t best = UINT64_MAX;

	for (int round = 0; round < ROUNDS; round++) {
		const uint64_t time = time_free_locks();

		best = MIN(best, time);
	}
	return (best / NS_PER_US + 1) * NS_PER_US;
}

uint64_t sync_threshold_of(const struct settings *settings)
{
	static uint64_t calibrated;

	if (settings->sync_threshold != THRESHOLD_CALIBRATE)
		return settings->sync_threshold;
	if (!calibrated)
		calibrated = calibrate();
	return calibrated;
}
