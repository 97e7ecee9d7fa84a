#include "config.h"

#include "collector/sources/deep/snapshot.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "collector/base/clock.h"
#include "collector/base/cursor.h"
#include "collector/sources/perf/decode.h"
#include "collector/sources/perf/rings.h"

/* The scheduler lets us in only once the thread has made up for our last turn. */
#define PERIOD (100 * NS_PER_US)
#define PATIENCE (2 * NS_PER_MS)
#define SHORTEST_SLICE (100 * NS_PER_US)
/* From a sample to the switch that its interrupt causes. */
#define LONGEST_HANDOVER (50 * NS_PER_US)

enum {
	RING_SIZE = 16 << 10,
	WITNESS_SIZE = 2 << 10, /* of the kernel's own copy, which ours must equal */
};

/* What the scheduler has counted for the calling thread. */
struct turns {
	uint64_t waited, count;
};

/* What the ring held after one wake-up. */
struct handover {
	unsigned samples, later_records;
	bool is_usable;
	uint64_t sampled_at;
	size_t witness_size;
	uint8_t witness[WITNESS_SIZE];
};

bool snapshot_open(struct snapshot *snapshot)
{
	struct perf_event_attr attr = perf_base_attr(PERF_COUNT_SW_TASK_CLOCK);

	attr.sample_period = PERIOD;
	attr.sample_type |= PERF_SAMPLE_CPU | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	attr.sample_regs_user = registers_perf_mask;
	attr.sample_stack_user = WITNESS_SIZE;
	attr.context_switch = 1;
	attr.wakeup_events = 1;

	/* On every CPU, or we would not hear that the thread went on elsewhere. */
	const int fd = perf_open(&attr, snapshot->tid, ANY_CPU);
	return fd >= 0 && perf_ring_init(&snapshot->ring, fd, snapshot->cpu, RING_SIZE);
}

void snapshot_close(struct snapshot *snapshot)
{
	perf_ring_deinit(&snapshot->ring);
	buffer_deinit(&snapshot->stack);
}

/* Since Linux 6.12 a waking thread preempts another only if it asks for a shorter slice. */
static void ask_for_short_slices(void)
{
	struct {
		uint32_t size, policy;
		uint64_t flags;
		int32_t nice;
		uint32_t priority;
		uint64_t runtime, deadline, period;
	} attr = { 0 };

	if (syscall(SYS_sched_getattr, 0, &attr, sizeof(attr), 0) || attr.policy != SCHED_OTHER ||
	    attr.runtime == SHORTEST_SLICE)
		return;
	attr.runtime = SHORTEST_SLICE;
	syscall(SYS_sched_setattr, 0, &attr, 0);
}

static bool move_to(uint32_t cpu)
{
	AUTO_FREE cpu_set_t *set = xcalloc(1, CPU_ALLOC_SIZE(cpu + 1));

	CPU_SET_S(cpu, CPU_ALLOC_SIZE(cpu + 1), set);
	return sched_setaffinity(0, CPU_ALLOC_SIZE(cpu + 1), set) == 0;
}

static struct turns read_turns(int schedstat)
{
	char text[96] = { 0 }, *rest = text;
	struct turns turns = { 0 };

	if (pread(schedstat, text, sizeof(text) - 1, 0) <= 0)
		return turns;
	rest += strcspn(text, " ");
	turns.waited = strtoull(rest, &rest, 10);
	turns.count = strtoull(rest, NULL, 10);
	return turns;
}

static void on_sample(struct snapshot *snapshot, const struct perf_event_header *record,
		      struct handover *handover)
{
	const struct record_id *id = (const void *)(record + 1);
	struct cursor body = cursor_over(id + 1, record->size - sizeof(*record) - sizeof(*id));
	const uint32_t cpu = cursor_u32(&body);
	struct unwind_input input = { 0 };

	cursor_u32(&body);
	handover->samples++;
	handover->later_records = 0;
	handover->sampled_at = id->time;
	handover->is_usable = cpu == snapshot->cpu &&
			      cursor_u64(&body) == PERF_SAMPLE_REGS_ABI_64 &&
			      perf_decode_state(&body, &input) && input.stack_size;
	if (!handover->is_usable)
		return;
	snapshot->registers = input.registers;
	handover->witness_size = MIN(input.stack_size, WITNESS_SIZE);
	memcpy(handover->witness, input.stack, handover->witness_size);
}

static bool is_prompt_preemption(const struct perf_event_header *record, uint64_t sampled_at)
{
	const struct record_id *id = (const void *)(record + 1);

	return record->type == PERF_RECORD_SWITCH && (record->misc & PERF_RECORD_MISC_SWITCH_OUT) &&
	       id->time - sampled_at <= LONGEST_HANDOVER;
}

/* Empties the ring. True if it ended in its only sample, and the thread's leaving the CPU. */
static bool read_handover(struct snapshot *snapshot, struct handover *ret)
{
	*ret = (struct handover){ 0 };
	perf_ring_refresh(&snapshot->ring);
	for (const struct perf_event_header *record; (record = perf_ring_peek(&snapshot->ring));
	     perf_ring_advance(&snapshot->ring, record)) {
		if (record->type == PERF_RECORD_SAMPLE) {
			on_sample(snapshot, record, ret);
			continue;
		}
		ret->later_records++;
		ret->is_usable &= is_prompt_preemption(record, ret->sampled_at);
	}
	return ret->is_usable && ret->samples == 1 && ret->later_records == 1;
}

static bool read_stack(struct snapshot *snapshot, const struct handover *handover)
{
	const uint64_t sp = snapshot->registers.value[REGISTER_SP];
	struct buffer *stack = &snapshot->stack;

	if (sp < snapshot->start || sp >= snapshot->end)
		return false;
	stack->size = 0; /* an earlier try may have left a copy that it could not vouch for */

	const size_t size = MIN(snapshot->end - sp, snapshot->limit);
	const ssize_t got =
		pread(snapshot->memory_fd, buffer_reserve(stack, size), size, (off_t)sp);
	if (got <= 0)
		return false;
	stack->size = (size_t)got;

	/* A thread's return to any CPU is in the ring before it runs an instruction there. */
	atomic_thread_fence(memory_order_seq_cst);
	perf_ring_refresh(&snapshot->ring);
	return snapshot->ring.head == snapshot->ring.tail &&
	       !memcmp(stack->data, handover->witness, MIN(stack->size, handover->witness_size));
}

/*
 * The scheduler's clock stands still between a wake-up and the switch that this very wake-up
 * demands. So one more turn and not a nanosecond of waiting mean that the thread never got back
 * from the interrupt to its own code.
 */
static bool is_immediate(struct turns before, struct turns after)
{
	return after.count == before.count + 1 && after.waited == before.waited;
}

/* Returns whether to wait once more. */
static bool await_handover(struct snapshot_round *round, struct pollfd *events, int schedstat)
{
	const struct timespec patience = timespec_from_ns(PATIENCE);
	const struct turns before = read_turns(schedstat);

	if (ppoll(events, round->count, &patience, NULL) <= 0)
		return false;

	const bool is_in_time = is_immediate(before, read_turns(schedstat));
	for (size_t i = 0; i < round->count; i++) {
		struct snapshot *snapshot = &round->snapshots[i];
		struct handover handover;

		if (!events[i].revents)
			continue;
		snapshot->is_taken = read_handover(snapshot, &handover) && is_in_time &&
				     read_stack(snapshot, &handover);
		if (snapshot->is_taken || events[i].revents != POLLIN)
			return false;
	}
	return true;
}

static void sample_until_taken(struct snapshot_round *round, int schedstat)
{
	const uint64_t until = clock_now() + PATIENCE;
	struct pollfd events[MAX_SNAPSHOTS];

	for (size_t i = 0; i < round->count; i++) {
		events[i] = (struct pollfd){ .fd = round->snapshots[i].ring.fd, .events = POLLIN };
		ioctl(events[i].fd, PERF_EVENT_IOC_ENABLE, 0);
	}
	while (await_handover(round, events, schedstat) && clock_now() < until)
		continue;
	for (size_t i = 0; i < round->count; i++)
		ioctl(events[i].fd, PERF_EVENT_IOC_DISABLE, 0);
}

void snapshot_take(void *context)
{
	struct snapshot_round *round = context;
	const uint64_t start = clock_read(CLOCK_THREAD_CPUTIME_ID);
	AUTO_CLOSE int schedstat = open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);

	ask_for_short_slices();
	if (schedstat >= 0 && move_to(round->snapshots[0].cpu))
		sample_until_taken(round, schedstat);
	round->delay = clock_read(CLOCK_THREAD_CPUTIME_ID) - start;
}
