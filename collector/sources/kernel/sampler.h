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
	uint64_t period, news_count;
	/* The caller may set these three before sampler_open. */
	struct scope scope;
	size_t ring_budget; /* in bytes, for all CPUs; 0 for the usual */
	bool omits_stacks;
	bool omits_idle;
	uint64_t blind_until; /* before this time news may be missing, and mappings wrong */
};

/* Of @settings it heeds the interval and `follow`. @sampler is all zeroes, and starts switched off.
 */
MUST_CHECK struct error *sampler_open(struct sampler *sampler, const struct settings *settings,
				      bool omits_idle);
/* Also after an error. */
void sampler_deinit(struct sampler *sampler);

/* After scope_renew. It is switched off again. */
MUST_CHECK struct error *sampler_reopen(struct sampler *sampler, uint64_t interval);

void sampler_enable(struct sampler *sampler, bool enable);
void sampler_watch(const struct sampler *sampler, bool with_news, poll_list *list);
/* Let go of tasks that have left, and of files that none maps and the journal does not need. */
void sampler_sweep(struct sampler *sampler);
void sampler_drain(struct sampler *sampler);
