/*
 * shares [MILLISECONDS]: splits that much CPU time 50/30/20 between three functions, and prints
 * the nanoseconds that each really took.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/targets/spin.h"

static NOINLINE uint64_t fifty(double milliseconds)
{
	return spin_ms(milliseconds * 0.5);
}

static NOINLINE uint64_t thirty(double milliseconds)
{
	return spin_ms(milliseconds * 0.3);
}

static NOINLINE uint64_t twenty(double milliseconds)
{
	return spin_ms(milliseconds * 0.2);
}

static NOINLINE void work(double milliseconds)
{
	printf("fifty %" PRIu64 "\n", fifty(milliseconds));
	printf("thirty %" PRIu64 "\n", thirty(milliseconds));
	printf("twenty %" PRIu64 "\n", twenty(milliseconds));
}

int main(int argc, char **argv)
{
	work(argc > 1 ? strtod(argv[1], NULL) : 1000);
	printf("total %" PRIu64 "\n", read_ns(CLOCK_PROCESS_CPUTIME_ID));
	return 0;
}
