/* The agent's end of a kind that is traced inside the target. Its row is in decoders.c. */
#pragma once

#include "collector/format/trace.h"
#include "collector/sources/collection.h"

/* The records of a process come in the order of time. The target may have written anything. */
struct trace_record {
	struct process *process; /* it is recorded */
	void *state;		 /* from `open` */
	unsigned type;
	const void *body; /* aligned to 8 bytes; valid during the call */
	size_t size;	  /* rounded up to a multiple of 8 */
	uint64_t time;	  /* CLOCK_MONOTONIC */
	uint64_t ticks;	  /* the same moment, as trace_now gives it */
	double ns_per_tick;
	pid_t tid;
	uint32_t thread; /* its id in the experiment; it may have ended */
	uint32_t cpu;
	stack_id stack;
	bool is_paused; /* the collection or the thread was */
};

struct trace_decoder {
	const struct kind_spec *const *kinds; /* described in each traced process; ends in NULL */
	bool wants_paused;		      /* otherwise such records are dropped */
	/* All but `decode` may be NULL. This one gives the target its trace_parameter. */
	uint64_t (*parameter)(struct collection *collection);
	/* Before a process's first record since the kind came on. Returns the `state`. */
	void *(*open)(struct process *process);
	/* Whether `foresee` would pay for now. */
	bool (*wants_foresight)(const void *state);
	/* The first word of a record that is soon to be decoded, as a hint for the cache. */
	void (*foresee)(void *state, uint64_t word);
	/* False if the record makes no sense, which counts as a loss. */
	bool (*decode)(const struct trace_record *record);
	/* Before a flush, a pause or a resume: a chance to store what is still under way at @time.
	 */
	void (*settle)(struct process *process, void *state, uint64_t time);
	/* The process ends or the kind goes off, at @time. Events can still be added. */
	void (*close)(struct process *process, void *state, uint64_t time);
};

extern const struct trace_decoder sync_decoder, io_decoder;

/* By enum traced_kind; NULL for a kind that this release lacks. */
extern const struct trace_decoder *const trace_decoders[TRACED_KIND_COUNT];

static inline uint64_t trace_ns_from_ticks(const struct trace_record *record, uint64_t ticks)
{
	return (uint64_t)(int64_t)((double)(int64_t)(ticks & (UINT64_MAX >> 4)) *
				   record->ns_per_tick);
}

/* Store an event with the time, thread, CPU and stack of @record, unless the size limit is hit. */
static inline void trace_add_event(const struct trace_record *record, const struct kind_spec *kind,
				   const uint64_t *fields)
{
	if (process_takes_event(record->process))
		process_add_event(record->process, kind,
				  (struct event){ record->time, record->thread, record->cpu,
						  record->stack, fields });
}
