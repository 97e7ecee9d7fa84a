#include "config.h"

#include "collector/runtime/trace/area.h"

#include <sys/mman.h>
#include <sys/shm.h>

#include "collector/runtime/kernel.h"
#include "collector/runtime/session.h"

/* How long an agent may show no sign of life: while there is room still, and once there is none. */
#define SHORT_PATIENCE (100 * MILLISECOND)
#define LONG_PATIENCE SECOND

enum {
	NAP_NS = 250000,
	/* A thread may stand still in an area that was left, so its addresses are kept this long.
	 */
	KEPT_AREAS = 4,
};

static const struct trace_control no_control;
static struct membership no_membership;

const volatile struct trace_control *volatile trace_control = &no_control;
struct membership *membership = &no_membership;
_Atomic uint32_t area_unloads;

static struct trace_area *_Atomic joined;
static uint64_t joined_key;
static _Atomic uint64_t epochs;
/* The heartbeats at which each patience last ran out. */
static _Atomic uint64_t given_up[2];

void *area_private_memory(size_t size)
{
	const long address = KERNEL(mmap, NULL, size, PROT_READ | PROT_WRITE,
				    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);

	return address < 0 ? NULL : (void *)address;
}

static bool create_membership(void)
{
	struct membership *created = area_private_memory(sizeof(*created));

	if (!created)
		return false;
	KERNEL(madvise, created, sizeof(*created), MADV_WIPEONFORK);
	membership = created;
	return true;
}

static void forget_membership(void)
{
	membership->range_count = 0;
	membership->image = 0;
	membership->epoch = ++epochs;
}

static struct trace_area *attach(int segment)
{
	static struct trace_area *kept[KEPT_AREAS];
	static size_t count;
	struct trace_area **oldest = &kept[count % KEPT_AREAS];
	struct shmid_ds status = { 0 };

	if (KERNEL(shmctl, segment, IPC_STAT, &status) || status.shm_segsz != sizeof(**oldest))
		return NULL;

	const long address = KERNEL(shmat, segment, *oldest, *oldest ? SHM_REMAP : 0);
	if (address < 0)
		return NULL;
	count++;
	KERNEL(madvise, address, sizeof(**oldest), MADV_DONTDUMP);
	return *oldest = (struct trace_area *)address;
}

/* Frees the segment, and leaves those who still write something to write on. */
static void detach(struct trace_area *area)
{
	KERNEL(mmap, area, sizeof(*area), PROT_READ | PROT_WRITE,
	       MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
	KERNEL(madvise, area, sizeof(*area), MADV_DONTDUMP);
}

bool area_is_joined(uint64_t key)
{
	return joined && key == joined_key;
}

const char *area_join(uint64_t key)
{
	if (area_is_joined(key))
		return NULL;
	area_leave();
	if (membership == &no_membership && !create_membership())
		return "it has no memory left";

	struct trace_area *area = attach((int)(uint32_t)key);
	if (!area)
		return "it cannot map the 257 MiB of addresses that it is to share with the agent";
	if (area->control.token != key >> 32) {
		detach(area);
		return "the experiment has closed";
	}
	given_up[0] = given_up[1] = 0;
	joined_key = key;
	trace_control = &area->control;
	forget_membership();
	joined = area;
	return NULL;
}

void area_leave(void)
{
	struct trace_area *area = atomic_exchange(&joined, NULL);

	if (!area)
		return;
	trace_control = &no_control;
	forget_membership();
	detach(area);
}

void area_forked(void)
{
	/* Unless an earlier handler of the fork has been traced. */
	if (joined && membership->pid != kernel_pid())
		forget_membership();
}

void area_note_unload(void)
{
	area_unloads++;
	membership->range_count = 0;
	membership->epoch = ++epochs;
}

struct trace_area *area_current(void)
{
	struct trace_area *area = joined;
	uint64_t none = 0;

	if (!area || membership->image)
		return area;
	/* A parent that cannot be seen is in another PID namespace, whose ids mean nothing here. */
	if (!KERNEL(getppid) && kernel_pid() != session_pid()) {
		area_leave();
		return NULL;
	}
	membership->pid = kernel_pid();
	atomic_compare_exchange_strong(&membership->image, &none, trace_now());
	membership->epoch = ++epochs;
	return area;
}

static bool is_agent_alive(void)
{
	HELD struct ring *ring = session_hold();

	return ring && session_is_wanted(ring);
}

/* Whether the agent has read again. One that did not is not waited for until it does. */
static bool await_agent(struct trace_area *area, bool is_out_of_room)
{
	const uint64_t beat = area->heartbeat, start = kernel_clock(CLOCK_MONOTONIC);
	const struct timespec nap = { .tv_nsec = NAP_NS };

	while (area->heartbeat == beat) {
		if (area != joined)
			return false;
		if (!is_agent_alive()) {
			area_leave();
			return false;
		}
		if (kernel_clock(CLOCK_MONOTONIC) - start >
		    (is_out_of_room ? LONG_PATIENCE : SHORT_PATIENCE))
			given_up[is_out_of_room] = beat;
		if (given_up[is_out_of_room] == beat)
			return false;
		KERNEL(nanosleep, &nap);
	}
	return true;
}

/* The lowest, so that few pages are ever touched. */
static size_t take_free_chunk(struct trace_area *area)
{
	for (size_t i = 0; i < TRACE_CHUNKS / 64; i++) {
		for (uint64_t free = ~area->taken[i]; free; free &= free - 1) {
			const uint64_t bit = free & -free;

			if (!(atomic_fetch_or(&area->taken[i], bit) & bit))
				return i * 64 + (size_t)__builtin_ctzll(bit);
		}
	}
	return TRACE_CHUNKS;
}

size_t area_take_chunk(struct trace_area *area)
{
	if (area->backlog >= TRACE_BACKLOG && area->heartbeat != given_up[false])
		await_agent(area, false);

	size_t index = take_free_chunk(area);
	if (index == TRACE_CHUNKS && area->backlog > 0 && await_agent(area, true))
		index = take_free_chunk(area);
	return index;
}

void area_count_loss(void)
{
	struct trace_area *area = joined;
	const uint64_t pid = (uint64_t)membership->pid;

	if (!area)
		return;

	_Atomic uint64_t *slot = &area->losses[pid % TRACE_LOSS_SLOTS];
	uint64_t before = *slot;
	while (!atomic_compare_exchange_weak(slot, &before,
					     (before ? before : pid << TRACE_LOSS_BITS) + 1))
		;
}
