#include "config.h"

#include "viewer/analysis/noise.h"

#include <math.h>

#define SIGNIFICANCE 0.001
#define NEGLIGIBLE 1e-12

/* The binomial chance of at most @hits, which must not be above the mean. */
static double lower_tail(uint64_t hits, uint64_t misses, double hit_chance, double miss_chance)
{
	const double k = (double)hits, m = (double)misses;
	double term = exp(lgamma(k + m + 1) - lgamma(k + 1) - lgamma(m + 1) + k * log(hit_chance) +
			  m * log(miss_chance));
	double sum = 0;

	for (; term > NEGLIGIBLE && sum < SIGNIFICANCE; hits--, misses++) {
		sum += term;
		term *= (double)hits * miss_chance / ((double)(misses + 1) * hit_chance);
	}
	return sum;
}

bool noise_cannot_explain(struct sampled a, struct sampled b)
{
	const bool is_a_lower = (double)a.samples * a.weight < (double)b.samples * b.weight;
	const struct sampled low = is_a_lower ? a : b, high = is_a_lower ? b : a;
	const double weights = a.weight + b.weight;

	/* For equal values, the side with the lighter samples has more of them in proportion. */
	return 2 * lower_tail(low.samples, high.samples, high.weight / weights,
			      low.weight / weights) <
	       SIGNIFICANCE;
}

bool noise_cannot_reach(uint64_t samples, double expected)
{
	if ((double)samples <= expected || expected <= 0)
		return (double)samples > expected;
	double term = exp((double)samples * log(expected) - expected - lgamma((double)samples + 1));
	double sum = 0;

	for (; term > NEGLIGIBLE && sum < SIGNIFICANCE; term *= expected / (double)++samples)
		sum += term;
	return sum < SIGNIFICANCE;
}
