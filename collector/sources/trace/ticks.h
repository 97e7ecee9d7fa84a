/* The clock that traced calls are stamped with, and its relation to CLOCK_MONOTONIC. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
	TICK_FRACTION_BITS = 40
};

struct tick_pair {
	uint64_t ticks, ns;
};

struct tick_clock {
	bool uses_tsc;
	struct tick_pair first, latest;
	double ns_per_tick;
	int64_t scale; /* the same in fixed point, which is quicker to use */
};

void tick_clock_init(struct tick_clock *clock);
/* Read both clocks into `latest`, from which conversions count. */
void tick_clock_update(struct tick_clock *clock);

static inline uint64_t tick_clock_ns(const struct tick_clock *clock, uint64_t ticks)
{
	const __int128 since = (int64_t)(ticks - clock->latest.ticks);

	return clock->latest.ns + (uint64_t)(since * clock->scale >> TICK_FRACTION_BITS);
}

static inline uint64_t tick_clock_ticks(const struct tick_clock *clock, uint64_t ns)
{
	const double since = (double)(int64_t)(ns - clock->latest.ns);

	return clock->latest.ticks + (uint64_t)(int64_t)(since / clock->ns_per_tick);
}
