/* threads COUNT MILLISECONDS [AT_ONCE]: runs that many threads, each for that much CPU time. */
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/targets/spin.h"

static double milliseconds;
static uint64_t worked;

static NOINLINE void *worker(void *unused)
{
	__atomic_fetch_add(&worked, spin_ms(milliseconds), __ATOMIC_RELAXED);
	return unused;
}

int main(int argc, char **argv)
{
	static pthread_t threads[1024];

	if (argc < 3)
		return 2;

	const long count = strtol(argv[1], NULL, 10);
	const long at_once = argc > 3 ? strtol(argv[3], NULL, 10) : count;
	milliseconds = strtod(argv[2], NULL);
	for (long done = 0; done < count; done += at_once) {
		for (long i = 0; i < at_once; i++)
			if (pthread_create(&threads[i], NULL, worker, NULL))
				return 1;
		for (long i = 0; i < at_once; i++)
			pthread_join(threads[i], NULL);
	}
	printf("worker %" PRIu64 "\ntotal %" PRIu64 "\n", worked,
	       read_ns(CLOCK_PROCESS_CPUTIME_ID));
	return 0;
}
