/* Samples every CPU, whatever runs there, into a journal. */
#pragma once

#include "collector/sources/kernel/journal.h"
#include "collector/sources/source.h"

struct sampler {
	struct journal journal; /* the caller opens it, after sampler_open */
	struct kernel_names *names;
	struct tasks tasks;
	struct perf_rings rings;
	VECTOR(int) news, clocks;
	uint64_t period;
	bool omits_idle, said_throttled;
	uint64_t blind_until; /* before this time news may be missing, and mappings wrong */
};

/* Of @settings it heeds the interval and `follow`. @sampler is all zeroes, and starts switched off.
 */
MUST_CHECK struct error *sampler_open(struct sampler *sampler, const struct settings *settings,
				      bool omits_idle);
/* Also after an error. */
void sampler_deinit(struct sampler *sampler);

void sampler_enable(struct sampler *sampler, bool enable);
void sampler_watch(const struct sampler *sampler, poll_list *list);
void sampler_drain(struct sampler *sampler);
