/* Metrics summed over the events with data addresses that the filter leaves. */
#pragma once

#include "viewer/analysis/data/space.h"

struct data_row {
	struct data_event event;
	const struct data_place *place;
	uint64_t thread;
	int64_t key;		/* the value of the expression */
	const uint64_t *values; /* by metric */
};

typedef void data_receiver(void *context, const struct data_row *row);

/* @expression may be NULL. */
MUST_CHECK struct error *data_scan(const struct session *session, const char *expression,
				   data_receiver *receive, void *context);

struct data_sum {
	const void *subject; /* the caller's */
	uint64_t values[];   /* by metric */
};

/* Sums by key, in the order of their first use. */
struct data_sums {
	size_t width;
	VECTOR(struct data_sum *) list;
	struct map by_key;
};

struct data_sum *data_sums_add(struct data_sums *sums, uint64_t key, const void *subject,
			       const uint64_t *values);
/* NULL if nothing was added under @key. */
const uint64_t *data_sums_find(const struct data_sums *sums, uint64_t key);
void data_sums_deinit(struct data_sums *sums);
