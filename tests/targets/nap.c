/* nap: computes, then sleeps, and prints the nanoseconds that each took. */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "tests/targets/spin.h"

static NOINLINE uint64_t compute(void)
{
	return spin_ms(600);
}

static NOINLINE uint64_t rest(void)
{
	const uint64_t start = read_ns(CLOCK_MONOTONIC);

	usleep(1000000);
	return read_ns(CLOCK_MONOTONIC) - start;
}

static NOINLINE void work(void)
{
	printf("compute %" PRIu64 "\n", compute());
	printf("rest %" PRIu64 "\n", rest());
}

int main(void)
{
	work();
	return 0;
}
