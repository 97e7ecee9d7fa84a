/* tree ROUNDS [THREADS]: a fixed amount of arithmetic, split 50/30/20, twenty frames deep. */
#include <pthread.h>
#include <stdlib.h>

#include "tests/targets/spin.h"

enum {
	MAX_THREADS = 1024,
};

ALWAYS_INLINE uint64_t churn(uint64_t value, unsigned share)
{
	for (unsigned i = 0; i < share * 10000; i++)
		value = (value ^ value >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
	return value;
}

static NOINLINE uint64_t fifty(uint64_t value)
{
	return churn(value, 50);
}

static NOINLINE uint64_t thirty(uint64_t value)
{
	return churn(value, 30);
}

static NOINLINE uint64_t twenty(uint64_t value)
{
	return churn(value, 20);
}

static NOINLINE uint64_t descend(uint64_t value, unsigned depth)
{
	return depth ? descend(value, depth - 1) : twenty(thirty(fifty(value)));
}

static void *run(void *rounds)
{
	for (long i = 0; i < *(const long *)rounds; i++)
		descend((uint64_t)i + 1, 16);
	return NULL;
}

int main(int argc, char **argv)
{
	static pthread_t threads[MAX_THREADS];
	long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 1000;
	const long count = argc > 2 ? strtol(argv[2], NULL, 10) : 1;

	for (long i = 1; i < count && i < MAX_THREADS; i++)
		if (pthread_create(&threads[i], NULL, run, &rounds))
			return 1;
	run(&rounds);
	for (long i = 1; i < count && i < MAX_THREADS; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
