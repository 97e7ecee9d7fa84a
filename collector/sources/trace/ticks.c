#include "config.h"

#include "collector/sources/trace/ticks.h"

#include <cpuid.h>
#include <stdio.h>
#include <string.h>

#include "collector/base/clock.h"

#define CALIBRATION (500 * NS_PER_US)
#define CLOCK_SOURCE "/sys/devices/system/clocksource/clocksource0/current_clocksource"

enum {
	TRIES = 4,
	HAS_RDTSCP = 1 << 27,
};

/* The kernel has then made sure that it is steady, and the same on all CPUs. */
static bool kernel_uses_tsc(void)
{
	unsigned a, b, c, features = 0;
	char name[16] = "";
	FILE *file = fopen(CLOCK_SOURCE, "re");

	if (!file)
		return false;

	const bool is_tsc = fgets(name, sizeof(name), file) && !strcmp(name, "tsc\n");
	fclose(file);
	return is_tsc && __get_cpuid(0x80000001, &a, &b, &c, &features) && features & HAS_RDTSCP;
}

/* The tightest of a few, since any one may be interrupted. */
static struct tick_pair read_pair(void)
{
	struct tick_pair best = { 0 };
	uint64_t narrowest = UINT64_MAX;
	unsigned cpu;

	for (int i = 0; i < TRIES; i++) {
		const uint64_t before = __builtin_ia32_rdtscp(&cpu), ns = clock_now();
		const uint64_t width = __builtin_ia32_rdtscp(&cpu) - before;

		if (width < narrowest) {
			narrowest = width;
			best = (struct tick_pair){ before + width / 2, ns };
		}
	}
	return best;
}

static void set_rate(struct tick_clock *clock, double ns_per_tick)
{
	clock->ns_per_tick = ns_per_tick;
	clock->scale = (int64_t)(ns_per_tick * (double)(INT64_C(1) << TICK_FRACTION_BITS));
}

void tick_clock_init(struct tick_clock *clock)
{
	const struct timespec pause = timespec_from_ns(CALIBRATION);

	*clock = (struct tick_clock){ .uses_tsc = kernel_uses_tsc() };
	set_rate(clock, 1);
	tick_clock_update(clock);
	clock->first = clock->latest;
	while (clock->uses_tsc && clock_now() - clock->first.ns < CALIBRATION)
		nanosleep(&pause, NULL);
	tick_clock_update(clock);
}

void tick_clock_update(struct tick_clock *clock)
{
	const struct tick_pair first = clock->first;

	if (!clock->uses_tsc) {
		clock->latest.ticks = clock->latest.ns = clock_now();
		return;
	}
	clock->latest = read_pair();
	if (first.ns && clock->latest.ticks > first.ticks)
		set_rate(clock, (double)(clock->latest.ns - first.ns) /
					(double)(clock->latest.ticks - first.ticks));
}
