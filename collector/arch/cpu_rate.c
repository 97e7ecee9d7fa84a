#include "config.h"

#include "collector/arch/cpu_rate.h"

#include <time.h>

enum {
	ROUNDS = 1000,
	CHAIN = 64, /* additions in a round */
	TRIALS = 5,
};

static uint64_t nanoseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* Each addition waits one cycle for the last. Some CPUs would fold additions of a constant. */
static uint64_t time_chain(void)
{
	const uint64_t start = nanoseconds();
	uint64_t sum = start, rounds = ROUNDS;

	__asm__ volatile("1:\n\t.rept %c2\n\tadd %0, %0\n\t.endr\n\tdec %1\n\tjnz 1b"
			 : "+r"(sum), "+r"(rounds)
			 : "i"(CHAIN)
			 : "cc", "memory");
	return nanoseconds() - start;
}

uint64_t cpu_rate_measure(void)
{
	uint64_t least = UINT64_MAX;

	for (int i = 0; i < TRIALS; i++) {
		const uint64_t taken = time_chain();

		if (taken && taken < least)
			least = taken;
	}
	return UINT64_C(1000000000) * ROUNDS * CHAIN / least;
}
