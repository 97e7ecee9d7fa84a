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

/* A macro, so that the caller is the leaf even where inlined calls are frames. Gives the time used.
 */
#define spin_ms(milliseconds) \
	({ \
		const uint64_t spin_start = read_ns(CLOCK_THREAD_CPUTIME_ID); \
		const double spin_goal = (milliseconds)*1e6; \
		uint64_t spin_used; \
		do { \
			for (unsigned spin_turn = 0; spin_turn < 200000; spin_turn++) \
				__asm__ volatile(""); \
			spin_used = read_ns(CLOCK_THREAD_CPUTIME_ID) - spin_start; \
		} while ((double)spin_used < spin_goal); \
		spin_used; \
	})
