/*
 * Sums one experiment's events by stack. An event's values lie side by side under its class, so
 * that it costs one cache miss however many metrics it adds to.
 */
#pragma once

#include "viewer/analysis/session.h"
#include "viewer/reader/events.h"

struct tally {
	const struct experiment *experiment;
	bool counts_samples; /* how many events had some of a metric, not how much they had */
	bool *is_used;	     /* by stack: whether an event that some metric counts has it */
	struct kind_tally *kinds;
};

struct tally tally_start(const struct experiment *experiment, bool counts_samples);
void tally_deinit(struct tally *tally);
/* An event_receiver. */
void tally_add(void *context, const struct event_batch *batch);
/* Add the metric of that name to @sums, where @places gives each stack's index. Returns the total.
 */
uint64_t tally_spread(const struct tally *tally, const char *name, const uint32_t *places,
		      uint64_t *sums);
