/*
 * The rings of one recording: on each CPU one for samples and, if locked memory allows, a small
 * one for news of processes and mappings, which then cannot be crowded out and wakes us at once.
 */
#pragma once

#include <sys/types.h>

#include "collector/base/error.h"
#include "collector/base/vector.h"
#include "collector/sources/perf/ring.h"

enum {
	/* A record's size is 16 bits, and its registers take some of that. */
	LARGEST_STACK_COPY = (64 << 10) - 256,
};

struct cpu_rings {
	struct perf_ring samples, news;
};

struct perf_rings {
	VECTOR(struct cpu_rings) cpus;
	size_t sample_ring_size;
};

/* What all our events share. Every record then ends in, or a sample starts with, a record_id. */
struct perf_event_attr perf_base_attr(uint64_t software_event);
/* An event that tells of threads, programs and executable mappings. */
struct perf_event_attr perf_news_attr(void);
#define ANY_CPU UINT32_MAX
/* perf_event_open, with errno. */
int perf_open(struct perf_event_attr *attr, pid_t tid, uint32_t cpu);

struct record_id {
	uint32_t pid, tid;
	uint64_t time;
	uint64_t event;
};

/* As large as is useful and allowed, but leaving room for probes: half, if it @shares with some. */
MUST_CHECK struct error *perf_rings_init(struct perf_rings *rings, bool shares);
/* No larger than @total on all CPUs, unless that leaves each less than the usual. */
MUST_CHECK struct error *perf_rings_init_within(struct perf_rings *rings, size_t total);
/* Without rings for news, and no larger than @size. */
MUST_CHECK struct error *perf_rings_init_plain(struct perf_rings *rings, size_t size);
void perf_rings_deinit(struct perf_rings *rings);

/* How much stack a sample may take at this @interval. */
uint32_t perf_rings_stack_copy(const struct perf_rings *rings, uint64_t interval);
bool perf_may_sample_kernel(const struct perf_rings *rings);

struct perf_sink {
	void (*record)(void *context, const struct perf_event_header *record,
		       const struct record_id *id, uint32_t cpu);
	/* From the last record until now, a ring may have had no room. May be NULL. */
	void (*overflow)(void *context, bool of_news);
	void *context;
};

struct perf_feed {
	struct perf_rings *rings;
	struct perf_sink sink;
};

/* Hand over the records of all rings of all @feeds up to time @until, oldest first. */
void perf_rings_drain(const struct perf_feed *feeds, size_t feed_count, uint64_t until);
