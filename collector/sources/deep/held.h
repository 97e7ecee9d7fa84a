/*
 * Samples whose stack went on beyond perf's copy. The rest cannot be read afterwards: the thread
 * may have returned and come down again from another caller. So they wait for a whole stack from a
 * stop or a snapshot that finds the thread as deep, and take that. perf thus decides how much time
 * was spent deep, and the stops decide where.
 */
#pragma once

#include "collector/base/vector.h"
#include "collector/sources/ledger.h"
#include "collector/sources/procfs.h"
#include "collector/unwind/unwinder.h"

struct captured_stack;

struct held_sample {
	struct claim time; /* with the truncated stack */
	uint32_t cpu;
};

struct held_samples {
	VECTOR(struct held_sample) samples;
	uint64_t highest_sp; /* of any truncated sample: at or below it, the thread is deep */
	bool is_listed;	     /* in struct deep_stacks */
	/* For snapshots. */
	uint64_t visited_at, latest_sp, mapping_start, mapping_end;
	size_t read_size;
};

/* Of a whole collection. */
struct deep_stacks {
	bool may_stop;
	pid_list threads;     /* those that hold samples */
	uint64_t cut_by_copy; /* samples that stayed cut at the end of perf's copy */
};

/* Returns whether it now holds @sample, whose event is then not to be written yet. */
bool held_offer(struct thread *thread, const struct cpu_sample *sample,
		const struct captured_stack *stack, const struct unwind_input *input);
/* Write them all: the recent ones with @whole, unless that is NULL, and the others as they are. */
void held_release(struct thread *thread, const struct captured_stack *whole);
