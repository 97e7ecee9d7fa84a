/*
 * With more counters than registers the kernel lets them take turns, and each sees only a part of
 * the run. A sample then stands for its interval times the recent ratio of the whole to that part.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Since the counter was opened: how long the target's threads ran, and how long it counted. */
struct counter_times {
	uint64_t wanted, counted;
};

/* All zeroes is a counter that has not run yet. */
struct counter_scale {
	struct counter_times latest, window_start;
	double recent; /* 0 until a window has closed */
	bool has_scaled;
};

void counter_scale_update(struct counter_scale *scale, struct counter_times times);
/* What @count stands for, if it was counted lately, or at any time. */
uint64_t counter_scale_recent(struct counter_scale *scale, uint64_t count);
uint64_t counter_scale_overall(struct counter_scale *scale, uint64_t count);
/* Whether the target ran and the counter never had a register. */
bool counter_scale_is_starved(const struct counter_scale *scale);
