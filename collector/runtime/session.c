#include "config.h"

#include "collector/runtime/session.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <sys/stat.h>

#include "collector/runtime/kernel.h"

static struct ring *_Atomic open_ring;
static struct ring *_Atomic closed_ring;
static atomic_int holders;
static uint64_t open_key;
static bool is_sampled;
static pid_t own_pid;

static bool is_in_namespace(uint64_t inode)
{
	struct stat status = { 0 };

	return KERNEL(stat, "/proc/thread-self/ns/pid", &status) == 0 && status.st_ino == inode;
}

static const char *check_ring(const struct ring *ring, uint64_t key)
{
	if (ring->control.token != key >> 32 || !session_is_wanted(ring))
		return "the experiment has closed";
	if (ring->control.version != RING_VERSION)
		return "it holds the runtime of another release of Dwell";
	if (!is_in_namespace(ring->control.pid_namespace))
		return "it is in another PID namespace, or has no /proc";
	return NULL;
}

const char *session_open(uint64_t key)
{
	const int segment = (int)(uint32_t)key;
	struct shmid_ds status = { 0 };
	struct ring *old = holders ? NULL : atomic_exchange(&closed_ring, NULL);

	if (old)
		KERNEL(munmap, old, sizeof(*old));

	const long address =
		KERNEL(shmctl, segment, IPC_STAT, &status) || status.shm_segsz != sizeof(*old)
			? -EINVAL
			: KERNEL(shmat, segment);
	if (address < 0)
		return "it cannot map the agent's shared memory";

	struct ring *ring = (struct ring *)address;
	const char *refusal = check_ring(ring, key);
	if (refusal) {
		KERNEL(shmdt, ring);
		return refusal;
	}
	KERNEL(madvise, ring, sizeof(*ring), MADV_DONTDUMP);
	own_pid = kernel_pid();
	open_key = key;
	is_sampled = ring->control.samples;
	open_ring = ring;
	return NULL;
}

void session_close(void)
{
	struct ring *ring = atomic_exchange(&open_ring, NULL);

	if (!ring)
		return;
	if (!holders) {
		KERNEL(shmdt, ring);
		return;
	}
	/* Frees the segment, and leaves those who still write something to write on. */
	KERNEL(mmap, ring, sizeof(*ring), PROT_READ | PROT_WRITE,
	       MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
	closed_ring = ring;
}

void session_forked(void)
{
	own_pid = kernel_pid();
	/* A parent that cannot be seen is in another PID namespace. */
	if (KERNEL(getppid) == 0)
		session_close();
}

uint64_t session_key(void)
{
	HELD struct ring *ring = session_hold();

	return ring && session_is_wanted(ring) ? open_key : 0;
}

bool session_samples(void)
{
	return is_sampled && open_ring;
}

pid_t session_pid(void)
{
	return own_pid;
}

bool session_is_own_process(void)
{
	return own_pid == kernel_pid();
}

struct ring *session_hold(void)
{
	holders++;

	struct ring *ring = open_ring;
	if (!ring)
		holders--;
	return ring;
}

void session_release(struct ring **ring)
{
	if (*ring)
		holders--;
}

bool session_is_wanted(const struct ring *ring)
{
	return ring->control.state != RING_CLOSED && !(ring->agent & FUTEX_OWNER_DIED);
}

/* A record never wraps: it skips the end of the lane instead. */
static bool find_room(struct ring_lane *lane, uint8_t *data, size_t size, struct reservation *ret)
{
	const uint64_t head = ring_aligned(lane->head), offset = head % RING_LANE_SIZE;
	const uint64_t skip = offset + size > RING_LANE_SIZE ? RING_LANE_SIZE - offset : 0;

	if (head + skip + size - lane->tail > RING_LANE_SIZE)
		return false;
	if (skip) {
		uint32_t *padding = (uint32_t *)(data + offset);

		padding[0] = (uint32_t)skip;
		padding[1] = RING_PADDING;
	}
	*ret = (struct reservation){ lane, head + skip, (void *)(data + (skip ? 0 : offset)) };
	return true;
}

static void fill_header(struct ring_record *record, enum ring_record_type type, pid_t tid)
{
	*record = (struct ring_record){
		.type = type,
		.time = kernel_clock(CLOCK_MONOTONIC),
		.pid = kernel_pid(),
		.tid = tid,
	};
	KERNEL(prctl, PR_GET_NAME, record->name);
}

bool session_reserve(struct ring *ring, enum ring_record_type type, size_t size,
		     struct reservation *ret)
{
	/* Samples leave the last lanes to the news without which later ones cannot be read. */
	const size_t lanes = type == RING_SAMPLE ? RING_LANES - 2 : RING_LANES;
	const pid_t tid = kernel_tid();

	for (size_t i = 0; i < lanes && size <= RING_MAX_RECORD; i++) {
		struct ring_lane *lane = &ring->lanes[i];
		int32_t nobody = 0;

		if (!atomic_compare_exchange_strong(&lane->writer, &nobody, tid))
			continue;
		if (find_room(lane, ring->data[i], ring_aligned(size), ret)) {
			fill_header(ret->record, type, tid);
			return true;
		}
		lane->writer = 0;
	}
	ring->lost++;
	return false;
}

void session_commit(const struct reservation *reservation, size_t size)
{
	reservation->record->size = (uint32_t)size;
	reservation->lane->head = reservation->position + ring_aligned(size);
	reservation->lane->writer = 0;
}

void session_report(const struct news *news)
{
	HELD struct ring *ring = session_hold();
	const size_t size = sizeof(struct ring_record) + news->body_size;
	struct reservation room;

	if (!is_sampled && news->type != RING_FOLLOWED && news->type != RING_UNLOADABLE)
		return;
	if (!ring || !session_reserve(ring, news->type, size, &room))
		return;

	struct ring_record *record = room.record;
	if (news->time)
		record->time = news->time;
	if (news->pid)
		record->pid = news->pid;
	if (news->tid)
		record->tid = news->tid;
	else
		record->cpu_time = kernel_clock(CLOCK_THREAD_CPUTIME_ID);
	record->parent = news->parent;
	record->duration = news->duration;
	record->generation = news->detail;
	copy_bytes(record + 1, news->body, news->body_size);
	session_commit(&room, size);
}
