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
