#include "config.h"

#include "collector/sources/counters/scale.h"

#include "collector/base/clock.h"

/* Many turns, which last 1 to 4 ms each. */
#define SHORTEST_WINDOW (50 * NS_PER_MS)
/* The two times are read CPU by CPU while the target runs, so they never quite agree. */
#define NOISE_RATIO 1.02
#define NOISE_TIME (NS_PER_MS / 2)

static double ratio(uint64_t wanted, uint64_t counted)
{
	const double exact = counted ? (double)wanted / (double)counted : 1;

	return exact > NOISE_RATIO && wanted - counted > NOISE_TIME ? exact : 1;
}

void counter_scale_update(struct counter_scale *scale, struct counter_times times)
{
	const struct counter_times start = scale->window_start;

	scale->latest = times;
	if (times.wanted < start.wanted + SHORTEST_WINDOW || times.counted <= start.counted)
		return;
	scale->recent = ratio(times.wanted - start.wanted, times.counted - start.counted);
	scale->window_start = times;
}

static uint64_t apply(struct counter_scale *scale, uint64_t count, double factor)
{
	const double scaled = (double)count * factor + 0.5;

	if (factor <= 1 || !count)
		return count;
	scale->has_scaled = true;
	return scaled < (double)INT64_MAX ? (uint64_t)scaled : INT64_MAX;
}

uint64_t counter_scale_overall(struct counter_scale *scale, uint64_t count)
{
	return apply(scale, count, ratio(scale->latest.wanted, scale->latest.counted));
}

uint64_t counter_scale_recent(struct counter_scale *scale, uint64_t count)
{
	return scale->recent > 0 ? apply(scale, count, scale->recent)
				 : counter_scale_overall(scale, count);
}

bool counter_scale_is_starved(const struct counter_scale *scale)
{
	return scale->latest.wanted && !scale->latest.counted;
}
