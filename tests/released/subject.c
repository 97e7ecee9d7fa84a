/* The program of the stored experiments: a little of everything that can be recorded. */
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "collector/runtime/api/collectorAPI.h"

#define SEPARATE __attribute__((noinline))

static pthread_mutex_t ledger = PTHREAD_MUTEX_INITIALIZER, audit = PTHREAD_MUTEX_INITIALIZER;
static volatile double zero, quotient;
static void *volatile block;
static volatile struct {
	long hits, misses;
} tally;

SEPARATE static void count(long rounds)
{
	for (long i = 0; i < rounds; i++)
		tally.hits += i;
}

SEPARATE static void allocate(void)
{
	for (int i = 0; i < 4; i++) {
		block = malloc(100);
		free(block);
	}
	block = malloc(20000);
	memset(block, 1, 20000);
}

SEPARATE static void write_some(void)
{
	const int fd = open("/dev/null", O_WRONLY);

	for (int i = 0; i < 3; i++)
		if (write(fd, "seven..", 7) != 7)
			abort();
	close(fd);
}

SEPARATE static void *contend(void *unused)
{
	pthread_mutex_lock(&ledger);
	pthread_mutex_lock(&audit);
	pthread_mutex_unlock(&audit);
	pthread_mutex_unlock(&ledger);
	return unused;
}

SEPARATE static void hold(void)
{
	pthread_t thread;

	pthread_mutex_lock(&audit);
	pthread_mutex_lock(&ledger);
	pthread_mutex_unlock(&audit);
	pthread_create(&thread, NULL, contend, NULL);
	usleep(20000);
	pthread_mutex_unlock(&ledger);
	pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
	const long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 1000;

	count(rounds);
	collector_sample("counted");
	allocate();
	write_some();
	hold();
	quotient = 1 / zero;
	count(rounds / 2);
	return 0;
}
