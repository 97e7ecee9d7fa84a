/* Burns a known amount of CPU time, by the thread's own clock. */
#pragma once

#include <stdint.h>
#include <time.h>

#ifdef __clang__
#define NOINLINE __attribute__((noinline))
#else
#define NOINLINE __attribute__((noipa))
#endif
#define ALWAYS_INLINE static inline __attribute__((always_inline))

ALWAYS_INLINE uint64_t read_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* Inlined without line data of its own, so that the caller is the leaf. Returns the time used. */
ALWAYS_INLINE __attribute__((artificial)) uint64_t spin_ms(double milliseconds)
{
	const uint64_t start = read_ns(CLOCK_THREAD_CPUTIME_ID);
	uint64_t used;

	do {
		for (unsigned i = 0; i < 200000; i++)
			__asm__ volatile("");
		used = read_ns(CLOCK_THREAD_CPUTIME_ID) - start;
	} while ((double)used < milliseconds * 1e6);
	return used;
}
