/* What the parts of the reader of traces share. */
#pragma once

#include "collector/sources/trace/decoder.h"
#include "collector/sources/trace/ticks.h"

/* In ticks. No record is stamped this long after we have read the clock and then found it. */
#define TRACING_FUTURE (UINT64_C(1) << 36)

struct lane {
	struct image *image;
	uint32_t next_sequence;
	uint32_t chunk;	     /* that is being written, plus one; or 0 */
	struct buffer queue; /* whole records, copied out of the target's reach */
	size_t decoded;	     /* bytes of it */
	size_t foreseen;     /* likewise, of which decoders have had a hint */
	uint64_t next_ticks; /* of the record after those, while merging */
	unsigned idle_rounds;

	pid_t tid;
	uint32_t thread;
	bool is_paused;
	VECTOR(stack_id) stacks; /* from TRACE_FIRST_STACK on */
	bool has_lost_stacks;	 /* so later numbers mean nothing */
	struct buffer stack_bytes;
};

/* One program in one process, from when it joined. */
struct image {
	struct tracing *tracing;
	uint64_t start; /* in ticks */
	pid_t pid;
	struct process *process;     /* NULL until the engine has told of it */
	struct map lanes;	     /* by number */
	struct address_space *space; /* as the runtime has reported it */
	uint64_t last_time;
	unsigned foreseen_kinds; /* a bit for each whose decoder gets hints in this merge */
	bool is_open[TRACED_KIND_COUNT];
	void *states[TRACED_KIND_COUNT];
};

struct chunk_state {
	uint32_t copied;  /* bytes */
	bool is_followed; /* by a lane */
	bool was_early;	  /* the one before it had not been seen */
};

struct tracing {
	struct collection *collection;
	struct trace_area *area;
	uint64_t key, heartbeat;
	struct trace_control control; /* the truth; the area has a copy */
	struct tick_clock clock;
	uint64_t paused_from, paused_until;
	struct map images;
	struct map ended_threads; /* by pid: a struct map from tids to an id and a pause bit */
	struct map warnings;	  /* hashes of those that were given */
	uint64_t lost, damaged;
	struct chunk_state chunks[TRACE_CHUNKS];
};

/* gather.c: copy what has been written to the lanes' queues. Returns how many bytes that was. */
size_t gather_chunks(struct tracing *tracing);
/* Nothing writes for @image any more. */
void gather_release(struct image *image);
/* Count a loss, for something that no runtime would have written. */
void gather_note_damage(struct tracing *tracing, struct image *image);

/* merge.c: decode the records of @image, which has a process, up to @ticks. */
void merge_until(struct image *image, uint64_t ticks);

/* tracing.c: the id in the experiment of a thread that may have ended, or NO_THREAD. */
uint32_t tracing_thread_id(const struct tracing *tracing, const struct process *process, pid_t tid);

/* lane.c: act on a record of the kind TRACED_SHARED. False if it makes no sense. */
bool lane_decode_shared(struct lane *lane, struct trace_header header, const void *body,
			uint64_t time);
stack_id lane_unknown_stack(const struct lane *lane, uint32_t number);
void lane_follow_pause(struct lane *lane);
void lane_destroy(struct lane *lane);

static inline stack_id lane_stack(const struct lane *lane, uint32_t number)
{
	const uint32_t index = number - TRACE_FIRST_STACK;

	if (index < lane->stacks.count)
		return lane->stacks.items[index];
	return number == TRACE_EMPTY_STACK ? EMPTY_STACK : lane_unknown_stack(lane, number);
}
