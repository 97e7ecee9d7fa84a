/* Whether two sampled values differ by more than chance. doc/comparing.md states the test. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct sampled {
	uint64_t samples;
	double weight; /* what one sample stands for; above 0 */
};

/* True if equal true values would give samples this uneven less than once in 1000 times. */
bool noise_cannot_explain(struct sampled a, struct sampled b);
/* True if so many @samples, or more, come less than once in 1000 times where @expected are due. */
bool noise_cannot_reach(uint64_t samples, double expected);
