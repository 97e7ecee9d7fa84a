#include "config.h"

#include "collector/runtime/trace/lane.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>

#include "collector/runtime/kernel.h"

#define NO_EPOCH UINT64_MAX
#define NO_DEPTH UINT32_MAX

enum {
	/* How many lanes a new thread tries, for one whose thread has gone. */
	MAX_TRIES = 8
};

TRACE_THREAD_LOCAL struct thread_lanes thread_lanes = { .epoch = NO_EPOCH };

static struct lane *_Atomic newest_lane;

static void close_chunk(struct lane *lane)
{
	struct trace_chunk *chunk = lane->chunk;

	lane->chunk = NULL;
	lane->start = lane->next = lane->end = NULL;
	if (!chunk)
		return;
	chunk->used |= TRACE_CHUNK_FULL;
	lane->area->backlog++;
}

bool lane_next_chunk(struct lane *lane)
{
	close_chunk(lane);

	const size_t index = area_take_chunk(lane->area);
	if (index == TRACE_CHUNKS)
		return false;

	struct trace_chunk *chunk = &lane->area->chunks[index];
	chunk->pid = membership->pid;
	chunk->lane = lane->number;
	chunk->sequence = lane->sequence++;
	chunk->used = 0;
	chunk->image = lane->image;
	lane->chunk = chunk;
	lane->start = lane->next = lane->area->data[index];
	lane->end = lane->start + TRACE_CHUNK_SIZE;
	return true;
}

bool lane_write_shared(struct lane *lane, unsigned type, uint32_t stack, const void *body,
		       size_t size)
{
	return lane_write(lane, TRACED_SHARED, type, stack, body, size);
}

/* A child of vfork goes on as the thread whose memory it uses. */
static pid_t own_tid(void)
{
	clockid_t clock;

	if (kernel_pid() == membership->pid || pthread_getcpuclockid(pthread_self(), &clock))
		return kernel_tid();
	return (pid_t)(~(unsigned)clock >> 3);
}

static bool has_gone(uint64_t owner)
{
	const pid_t pid = membership->pid;

	return (pid_t)(owner >> 32) != pid || KERNEL(tgkill, pid, (pid_t)owner, 0) == -ESRCH;
}

/* No thread has to say that it ends: the last thing that it does may well be traced. */
static struct lane *inherit_lane(uint64_t owner)
{
	static struct lane *_Atomic last_tried;
	const struct lane *first = NULL;

	for (int i = 0; i < MAX_TRIES; i++) {
		const struct lane *last = last_tried;
		struct lane *lane = last && last->older ? last->older : newest_lane;

		if (lane == first)
			break;
		first = first ? first : lane;
		last_tried = lane;

		uint64_t before = lane->owner;
		if (has_gone(before) &&
		    atomic_compare_exchange_strong(&lane->owner, &before, owner))
			return lane;
	}
	return NULL;
}

static struct lane *acquire_lane(void)
{
	const uint64_t owner = (uint64_t)membership->pid << 32 | (uint32_t)own_tid();
	struct lane *lane = inherit_lane(owner);

	if (lane) {
		/* Its thread may have been cut off in the middle of a record. */
		if (lane->user)
			lane->image = 0;
		lane->user = 0;
		lane->stacks.readable = (struct readable){ 0 };
		lane->stacks.paths.depth = NO_DEPTH;
		lane->stacks.known_count = 0;
	} else if ((lane = area_private_memory(sizeof(*lane)))) {
		/* Or a huge page would make all of it resident. */
		KERNEL(madvise, lane, sizeof(*lane), MADV_NOHUGEPAGE);
		lane->owner = owner;
		lane->older = newest_lane;
		while (!atomic_compare_exchange_weak(&newest_lane, &lane->older, lane))
			;
	}
	return lane;
}

/* Whether a handler that interrupted the lane's user has jumped out of it. */
static bool is_abandoned(const struct lane *lane, uint64_t user)
{
	const struct readable *own = &lane->stacks.readable;
	stack_t alternate = { 0 };

	if (lane->user == user)
		return true;
	return lane->user < user && readable_is_own(own, lane->user) &&
	       readable_is_own(own, user) && !KERNEL(sigaltstack, NULL, &alternate) &&
	       !(alternate.ss_flags & SS_ONSTACK);
}

static bool forget_stacks(struct lane *lane)
{
	if (!cells_clear(&lane->stacks.numbers) || !paths_clear(&lane->stacks.paths))
		return false;
	lane->stacks.known_count = 0;
	lane->stacks.next_number = TRACE_FIRST_STACK;
	lane->next_look = 0;
	return true;
}

/* To the reader it is a new lane. */
static bool restart(struct lane *lane, struct trace_area *area, uint64_t image)
{
	if (!forget_stacks(lane))
		return false;
	lane->chunk = NULL;
	close_chunk(lane);
	lane->area = area;
	lane->number = membership->lane_count++;
	lane->sequence = 0;
	lane->announced = 0;
	lane->image = image;
	return true;
}

static bool make_ready(struct lane *lane, struct trace_area *area, uint64_t image)
{
	const uint64_t tid = (uint32_t)lane->owner;
	const uint32_t unloads = area_unloads;
	const bool is_stale = lane->unloads != unloads || !lane->stacks.steps;

	if ((lane->image != image && !restart(lane, area, image)) ||
	    (is_stale && !cells_clear(&lane->stacks.steps)))
		return false;
	if ((is_stale || lane->stacks.next_number > TRACE_MAX_STACKS - 2 * MAX_FRAMES) &&
	    (!lane_write_shared(lane, TRACE_FORGET_STACKS, 0, NULL, 0) || !forget_stacks(lane)))
		return false;
	lane->unloads = unloads;
	if (lane->announced != (pid_t)tid &&
	    !lane_write_shared(lane, TRACE_THREAD, 0, &tid, sizeof(tid)))
		return false;
	lane->announced = (pid_t)tid;
	return true;
}

static struct lane *free_lane(uint64_t user)
{
	for (size_t i = 0; i < LANES_PER_THREAD; i++) {
		struct lane *lane = thread_lanes.lanes[i];

		if (!lane)
			return thread_lanes.lanes[i] = acquire_lane();
		if (!lane->user)
			return lane;
		if (is_abandoned(lane, user)) {
			area_count_loss();
			if (lane->image == membership->image)
				close_chunk(lane);
			lane->image = 0;
			return lane;
		}
	}
	return NULL;
}

struct lane *lane_enter_slowly(uint64_t user)
{
	struct trace_area *area = area_current();
	const uint64_t epoch = membership->epoch, image = membership->image;

	if (!area || !image)
		return NULL;
	/* After a fork, its lanes are anybody's. */
	if (thread_lanes.pid != membership->pid)
		thread_lanes = (struct thread_lanes){ .epoch = NO_EPOCH, .pid = membership->pid };

	struct lane *lane = free_lane(user);
	if (!lane)
		return NULL;
	lane->user = user;
	atomic_signal_fence(memory_order_seq_cst);

	const bool is_ready = make_ready(lane, area, image);
	if (lane == thread_lanes.lanes[0])
		thread_lanes.epoch = is_ready ? epoch : NO_EPOCH;
	if (!is_ready)
		lane_leave(lane);
	return is_ready ? lane : NULL;
}
