/* Where a thread writes its records. A lane outlives its thread, and serves a later one. */
#pragma once

#include "collector/runtime/trace/area.h"
#include "collector/runtime/trace/stacks.h"

struct lane {
	/* A place on the stack of the call that is writing, or 0. */
	volatile uint64_t user;
	uint8_t *start, *next, *end; /* of the chunk's data */
	struct trace_chunk *chunk;   /* may be NULL */
	uint64_t ticks;		     /* of the last record */
	uint32_t cpu;

	struct lane *older;
	_Atomic uint64_t owner; /* its pid and tid */
	struct trace_area *area;
	uint64_t image;
	uint32_t number, sequence;
	uint32_t unloads; /* what area_unloads was when the stacks were last forgotten */
	pid_t announced;  /* the thread that the reader knows to be writing */
	uint64_t next_look;

	struct stacks stacks;
	char text[TRACE_MAX_BODY];
};

enum {
	/* A handler that interrupts a record writes to a lane of its own. */
	LANES_PER_THREAD = 4
};

struct thread_lanes {
	uint64_t epoch; /* at which the first lane was last made ready */
	pid_t pid;
	struct lane *lanes[LANES_PER_THREAD];
};

extern TRACE_THREAD_LOCAL struct thread_lanes thread_lanes;

struct lane *lane_enter_slowly(uint64_t user);
bool lane_next_chunk(struct lane *lane);
/* One of enum trace_shared_type. */
bool lane_write_shared(struct lane *lane, unsigned type, uint32_t stack, const void *body,
		       size_t size);

/* A lane of the calling thread, with room for a whole new stack; or NULL. */
static inline struct lane *lane_enter(uint64_t user)
{
	struct lane *lane = thread_lanes.lanes[0];

	if (thread_lanes.epoch != atomic_load_explicit(&membership->epoch, memory_order_acquire) ||
	    lane->user || lane->stacks.next_number > TRACE_MAX_STACKS - 2 * MAX_FRAMES)
		return lane_enter_slowly(user);
	lane->user = user;
	atomic_signal_fence(memory_order_seq_cst);
	return lane;
}

static inline void lane_leave(struct lane *lane)
{
	atomic_signal_fence(memory_order_seq_cst);
	lane->user = 0;
}

/*
 * rdtscp tells the CPU, and waits for earlier loads, such as the one that got a block from another
 * thread. The cheaper rdtsc does for a lone thread that has had no time to move.
 */
static inline uint64_t lane_stamp(struct lane *lane)
{
	const unsigned cpu_mask = 0xfff, time_to_move = 4096;
	unsigned cpu;

	if (!trace_control->uses_tsc)
		return trace_monotonic();
	if (atomic_load_explicit(&membership->lane_count, memory_order_relaxed) == 1) {
		const uint64_t before = lane->ticks;

		lane->ticks = __builtin_ia32_rdtsc();
		if (lane->ticks - before < time_to_move)
			return lane->ticks;
	}
	lane->ticks = __builtin_ia32_rdtscp(&cpu);
	lane->cpu = (cpu & cpu_mask) + 1;
	return lane->ticks;
}

/* Volatile, or the compiler would call memcpy, which the program may have replaced. */
static inline void lane_copy(volatile uint64_t *to, const uint8_t *from, size_t size)
{
	uint64_t word;

	for (; size >= sizeof(word); size -= sizeof(word), from += sizeof(word)) {
		__builtin_memcpy(&word, from, sizeof(word));
		*to++ = word;
	}
	if (!size)
		return;
	for (word = 0; size--;)
		word = word << 8 | from[size];
	*to = word;
}

static inline __attribute__((always_inline)) bool lane_write(struct lane *lane, unsigned kind,
							     unsigned type, uint32_t stack,
							     const void *body, size_t size)
{
	const size_t words = (size + 7) / 8, total = sizeof(struct trace_header) + words * 8;

	if ((size_t)(lane->end - lane->next) < total && !lane_next_chunk(lane))
		return false;

	struct trace_header *header = (struct trace_header *)lane->next;
	lane_copy((uint64_t *)(header + 1), body, size);

	const uint64_t ticks = lane_stamp(lane);
	*header =
		(struct trace_header){ .ticks = ticks,
				       .label = trace_label(words, type, kind, lane->cpu, stack) };
	lane->next += total;
	atomic_store_explicit(&lane->chunk->used, (uint32_t)(lane->next - lane->start),
			      memory_order_release);
	return true;
}
