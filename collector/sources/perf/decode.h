/* Turns perf records into reports to the collection. */
#pragma once

#include "collector/base/cursor.h"
#include "collector/sources/collection.h"
#include "collector/sources/perf/seeding.h"

struct perf_decoder {
	struct collection *collection;
	struct perf_seeding *seeding;
	uint64_t period;     /* CPU time between samples */
	uint64_t lost;	     /* records, as the rings have told so far */
	uint64_t deaf_until; /* before this time only news counts: recording had not begun */
	uint64_t gap_until;  /* before this time, samples and switches may be missing */
	/* Before this time news may be missing, so a sample cannot be trusted to its mappings. */
	uint64_t blind_until;
	/*
	 * A thread that starts while its process is being seeded may get two sets of events. Only
	 * the first event heard from, for each thread, CPU and kind, is listened to.
	 */
	bool may_repeat;
	struct map voices;
	bool has_chains; /* of the kernel, in samples */
	bool said_throttled;
	unsigned said_detached;
};

/* The bodies of PERF_RECORD_FORK and _EXIT, and of _COMM. */
struct perf_task_record {
	uint32_t pid, parent_pid, tid, parent_tid;
};

struct perf_name_record {
	uint32_t pid, tid;
	char name[];
};

#define PERF_THROTTLED_TEXT \
	"the kernel throttled sampling (kernel.perf_event_max_sample_rate); use a longer interval"
#define PERF_DETACHED_TEXT \
	"executed a setuid, setgid or unreadable program, which the kernel hides from perf " \
	"(to record it, use the ptrace engine as root)"

/* In `deaf_until` and `blind_until`: until the engine says otherwise. */
#define UNTIL_FURTHER_NOTICE UINT64_MAX

/* These two make a perf_sink. */
void perf_decode_overflow(void *context, bool of_news);
void perf_decode(void *context, const struct perf_event_header *record, const struct record_id *id,
		 uint32_t cpu);
/* Whether another @event than the first heard from speaks for thread @tid on @channel. */
bool perf_is_repeat(struct map *voices, const struct collection *collection, uint32_t tid,
		    uint64_t channel, uint64_t event);
/* The contents of a PERF_RECORD_MMAP2 (with its enum segment_access), _FORK and _LOST. */
struct mapping_report perf_decode_mapping(const struct perf_event_header *record);
unsigned perf_decode_access(const struct perf_event_header *record);
pid_t perf_decode_child(const struct perf_event_header *record);
uint64_t perf_decode_lost(const struct perf_event_header *record);
/* A sample's 64-bit registers and its copy of the stack, which stays in @body's memory. */
bool perf_decode_state(struct cursor *body, struct unwind_input *ret);
