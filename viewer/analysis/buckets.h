/* Traced events in logarithmic buckets of size or of time. A bucket includes its upper bound. */
#pragma once

#include "viewer/analysis/session.h"

enum {
	BUCKET_COUNT = 20 /* the last has no upper bound */
};

/* 0, then up to 16, 64, 256... bytes. */
static inline unsigned bucket_of_bytes(uint64_t bytes)
{
	if (bytes <= 16)
		return bytes != 0;
	const unsigned bucket = (unsigned)(63 - __builtin_clzll(bytes - 1)) / 2;
	return MIN(bucket, BUCKET_COUNT - 1);
}

/* Up to 100 ns, 1 us, 10 us... 1000 s, and beyond. */
static inline unsigned bucket_of_time(uint64_t ns)
{
	unsigned bucket = 0;

	for (uint64_t bound = 100; ns > bound && bound <= UINT64_C(1000000000000); bound *= 10)
		bucket++;
	return bucket;
}

/* Such as "1 KiB < n <= 4 KiB". The caller frees it. */
char *bucket_name(enum unit unit, unsigned bucket);

struct bucket {
	uint64_t events, bytes, time;
};

/* The events that one metric sums, such as the writes for the bytes written. */
struct histogram {
	const char *name, *title; /* the metric's */
	bool has_bytes, has_time;
	struct bucket total, buckets[BUCKET_COUNT];
};

typedef VECTOR(struct histogram) histogram_list;

/*
 * One for each metric that sums a traced kind's size, if @unit is bytes, or else its duration. A
 * kind's size is its first summed field of bytes. The caller frees the list, after a failure too.
 */
MUST_CHECK struct error *histograms_build(const struct session *session, enum unit unit,
					  histogram_list *ret);
