#include "config.h"

#include "collector/sources/link/inbox.h"

#include <linux/futex.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "collector/base/clock.h"
#include "collector/sources/shared_memory.h"

enum {
	/* Between two looks at the counter. More than this is not a count. */
	MAX_LOST = 1 << 24,
};

/*
 * Has the kernel mark @word when the calling thread dies; NULL for none. Unlike a robust mutex, of
 * which the agent has none, this keeps the list's pointers out of the target's reach.
 */
static struct error *announce_death_in(_Atomic uint32_t *word)
{
	static struct robust_list_head head;
	static struct robust_list entry = { &head.list };

	head.list.next = word ? &entry : &head.list;
	head.futex_offset = (long)((uintptr_t)word - (uintptr_t)&entry);
	if (!word)
		return NULL;
	*word = (uint32_t)gettid();
	return syscall(SYS_set_robust_list, &head, sizeof(head))
		       ? error_from_errno(errno, "cannot register a robust futex")
		       : NULL;
}

struct error *inbox_init(struct inbox *inbox, uid_t user)
{
	struct stat namespace;
	struct shared_memory memory;

	if (stat("/proc/self/ns/pid", &namespace))
		return error_from_errno(errno, "cannot create shared memory");

	struct error *err = shared_memory_create(sizeof(struct ring), user, &memory);
	if (err)
		return err;
	inbox->ring = memory.address;
	inbox->control = (struct ring_control){
		.version = RING_VERSION,
		.token = (uint32_t)(memory.key >> 32),
		.pid_namespace = namespace.st_ino,
	};
	inbox->key = memory.key;
	inbox->created = clock_now();
	return announce_death_in(&inbox->ring->agent);
}

void inbox_deinit(struct inbox *inbox)
{
	if (inbox->ring) {
		inbox->ring->control.state = RING_CLOSED;
		error_destroy(announce_death_in(NULL));
		shared_memory_release(inbox->ring);
	}
	inbox_drop_first(inbox, inbox->records.count);
	vector_deinit(&inbox->records);
}

void inbox_publish(struct inbox *inbox)
{
	inbox->ring->agent = (uint32_t)gettid(); /* the program may have written over it */
	atomic_thread_fence(memory_order_release);
	inbox->ring->control = inbox->control;
}

static bool is_sound_sample(const struct ring_sample *sample)
{
	const uint64_t size = sample->record.size;

	return size >= sizeof(*sample) && sample->stacks[0].size <= size &&
	       sample->stacks[1].size <= size &&
	       sizeof(*sample) + sample->stacks[0].size + sample->stacks[1].size == size;
}

static bool is_sound(const struct inbox *inbox, const struct ring_record *record)
{
	const uint64_t now = clock_now();

	return record->type > RING_PADDING && record->type <= RING_SAMPLE && record->pid > 0 &&
	       record->tid > 0 && record->time <= now &&
	       record->duration <= now - inbox->created + NS_PER_SECOND &&
	       (record->type != RING_SAMPLE || is_sound_sample((const void *)record));
}

/* Returns how many of the @available bytes it took, or 0 if they make no sense. */
static uint64_t take_record(struct inbox *inbox, const uint8_t *bytes, uint64_t available)
{
	const volatile uint32_t *opening = (const volatile uint32_t *)bytes;
	const uint32_t size = opening[0];

	if (ring_aligned(size) > available)
		return 0;
	if (opening[1] == RING_PADDING)
		return ring_aligned(size);
	if (size < sizeof(struct ring_record) || size > RING_MAX_RECORD)
		return 0;

	AUTO_FREE struct ring_record *record = xmalloc(size);
	memcpy(record, bytes, size);
	record->size = size;
	record->name[RING_NAME_SIZE - 1] = '\0';
	if (!is_sound(inbox, record))
		return 0;
	vector_push(&inbox->records, TAKE(record));
	return ring_aligned(size);
}

static void gather_lane(struct inbox *inbox, size_t index)
{
	struct ring_lane *lane = &inbox->ring->lanes[index];
	const uint64_t head = ring_aligned(lane->head);
	uint64_t tail = inbox->tails[index], taken = head - tail <= RING_LANE_SIZE;

	for (; tail != head && taken; tail += taken) {
		const uint64_t offset = tail % RING_LANE_SIZE;

		taken = take_record(inbox, inbox->ring->data[index] + offset,
				    MIN(head - tail, RING_LANE_SIZE - offset));
	}
	if (tail != head) {
		inbox->lost++;
		inbox->was_damaged = true;
	}
	lane->tail = inbox->tails[index] = head;
}

static int compare_times(const void *a, const void *b)
{
	const struct ring_record *const *first = a, *const *second = b;

	return (*first)->time != (*second)->time ? COMPARE((*first)->time, (*second)->time)
						 : COMPARE((*first)->type, (*second)->type);
}

void inbox_gather(struct inbox *inbox, size_t keep)
{
	const uint64_t lost = atomic_exchange(&inbox->ring->lost, 0);

	inbox->was_damaged |= lost > MAX_LOST;
	inbox->lost += lost > MAX_LOST ? 1 : lost;
	for (size_t i = 0; i < RING_LANES; i++)
		gather_lane(inbox, i);
	if (inbox->records.count > keep)
		qsort(inbox->records.items + keep, inbox->records.count - keep,
		      sizeof(*inbox->records.items), compare_times);
}

void inbox_drop_first(struct inbox *inbox, size_t count)
{
	if (!count)
		return;
	for (size_t i = 0; i < count; i++)
		free(inbox->records.items[i]);
	inbox->records.count -= count;
	memmove(inbox->records.items, inbox->records.items + count,
		inbox->records.count * sizeof(*inbox->records.items));
}

void inbox_free_lanes(struct inbox *inbox)
{
	for (size_t i = 0; i < RING_LANES; i++) {
		int32_t writer = inbox->ring->lanes[i].writer;

		if (writer && writer == inbox->writers[i] &&
		    (writer < 0 || (getpgid(writer) < 0 && errno == ESRCH)))
			atomic_compare_exchange_strong(&inbox->ring->lanes[i].writer, &writer, 0);
		inbox->writers[i] = writer;
	}
}
