/*
 * deep frame|recursion|hasty|bottomless|recursion|bottomless MILLISECONDS [THREADS]: spins under a
 * 128 KB frame; under 200 KiB of recursion that two callers enter in turn, each with a leaf of its
 * own; under the same with leaves that last only microseconds; or under 5,000 frames.
 */
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "tests/targets/spin.h"

typedef void leaf(void);

static bool is_hasty;

/* Leaves no trace on the stack, so that one descent looks like the next. */
static inline void count_to(unsigned end)
{
	for (unsigned i = 0; i < end; i++)
		__asm__ volatile("");
}

static NOINLINE void left_leaf(void)
{
	if (is_hasty)
		count_to(30000);
	else
		spin_ms(0.6);
}

static NOINLINE void right_leaf(void)
{
	if (is_hasty)
		count_to(10000);
	else
		spin_ms(0.2);
}

static NOINLINE void recurse(unsigned depth, leaf *visit)
{
	char frame[400];

	__asm__ volatile("" : : "r"(frame) : "memory");
	if (depth)
		recurse(depth - 1, visit);
	else
		visit();
}

static NOINLINE void left(unsigned depth)
{
	recurse(depth, left_leaf);
}

static NOINLINE void right(unsigned depth)
{
	recurse(depth, right_leaf);
}

/* Most of its pages are never touched. */
static NOINLINE void big_frame(void)
{
	char frame[128000];

	__asm__ volatile("" : : "r"(frame) : "memory");
	left(0);
}

static inline __attribute__((always_inline)) void *work(void *arguments)
{
	char **argv = arguments;
	const unsigned depth = strcmp(argv[1], "bottomless") == 0 ? 5000 : 500;

	while ((double)read_ns(CLOCK_THREAD_CPUTIME_ID) < strtod(argv[2], NULL) * 1e6) {
		if (strcmp(argv[1], "frame") == 0) {
			big_frame();
		} else {
			left(depth);
			right(depth);
		}
	}
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[16];
	const long count = argc > 3 ? strtol(argv[3], NULL, 10) : 0;

	if (argc < 3 || count > 16)
		return 2;
	is_hasty = strcmp(argv[1], "hasty") == 0;
	if (!count)
		work(argv);
	for (long i = 0; i < count; i++)
		pthread_create(&threads[i], NULL, work, argv);
	for (long i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
