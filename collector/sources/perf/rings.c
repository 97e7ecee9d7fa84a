#include "config.h"

#include "collector/sources/perf/rings.h"

#include <limits.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>

#include "collector/base/clock.h"

/* How long a ring must last a busy CPU while the agent waits for its turn. */
#define RING_ENDURANCE (16 * NS_PER_MS)

enum {
	SMALLEST_STACK_COPY = 2 << 10,
	LARGEST_NEWS = PATH_MAX + 256,
	LARGEST_RING = 4 << 20,
	SMALLEST_RING = 32 << 10,
	/* What every user may lock on each CPU, by default. News gets no ring at its expense. */
	USUAL_RING = 512 << 10,
	NEWS_RING = 128 << 10,
	ALL_RINGS_LIMIT = 128 << 20,
	/* Waking the agent costs more than a sample, so a large ring may fill further first. */
	WAKE_AT_FRACTION = 8,
	LARGEST_WAKE_AT_FRACTION = 2,
};

struct perf_event_attr perf_base_attr(uint64_t software_event)
{
	return (struct perf_event_attr){
		.size = sizeof(struct perf_event_attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = software_event,
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID,
		.sample_id_all = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
		.exclude_kernel = 1,
		.exclude_hv = 1,
		.disabled = 1,
	};
}

struct perf_event_attr perf_news_attr(void)
{
	struct perf_event_attr attr = perf_base_attr(PERF_COUNT_SW_DUMMY);

	attr.inherit = attr.task = attr.comm = attr.comm_exec = attr.mmap = attr.mmap2 = 1;
	return attr;
}

int perf_open(struct perf_event_attr *attr, pid_t tid, uint32_t cpu)
{
	return (int)syscall(SYS_perf_event_open, attr, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

/*
 * A ring belongs to an idle event on ourselves: one on a target's thread would report a hang-up
 * for ever once that thread had gone.
 */
static int open_owner(uint32_t cpu, size_t wake_at)
{
	struct perf_event_attr attr = perf_base_attr(PERF_COUNT_SW_DUMMY);

	attr.watermark = 1;
	attr.wakeup_watermark = (uint32_t)wake_at;
	return perf_open(&attr, 0, cpu);
}

static void release(struct perf_rings *rings)
{
	vector_for_each (cpu, &rings->cpus) {
		perf_ring_deinit(&cpu->samples);
		perf_ring_deinit(&cpu->news);
	}
	rings->cpus.count = 0;
}

static struct error *locked_memory_error(void)
{
	const int errnum = errno;
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_MEMLOCK, &limit);
	return error_from_errno(errnum,
				"no room for perf buffers within the locked-memory limit "
				"(ulimit -l is %llu KiB; see also kernel.perf_event_mlock_kb)",
				(unsigned long long)limit.rlim_cur >> 10);
}

/* Sets @ret_too_large where a smaller size may do. */
static struct error *map_rings(struct perf_rings *rings, size_t size, bool with_news,
			       bool *ret_too_large)
{
	const long cpu_count = sysconf(_SC_NPROCESSORS_CONF);

	*ret_too_large = false;
	for (uint32_t cpu = 0; cpu < cpu_count; cpu++) {
		struct cpu_rings own = { .news.fd = -1 };
		int fd = open_owner(cpu, size / (size == LARGEST_RING ? LARGEST_WAKE_AT_FRACTION
								      : WAKE_AT_FRACTION));

		if (fd < 0 && errno == ENODEV) /* offline */
			continue;
		if (fd < 0)
			return error_from_errno(errno, "perf_event_open");
		*ret_too_large = !perf_ring_init(&own.samples, fd, cpu, size);
		if (!*ret_too_large && with_news && (fd = open_owner(cpu, 1)) >= 0)
			*ret_too_large = !perf_ring_init(&own.news, fd, cpu, NEWS_RING);
		struct error *err = *ret_too_large ? locked_memory_error() : NULL;
		own.news.carries_news = true;
		own.news.margin = LARGEST_NEWS;
		own.samples.carries_news = !own.news.page;
		own.samples.margin = own.news.page ? UINT16_MAX : LARGEST_NEWS;
		vector_push(&rings->cpus, own);
		if (err)
			return err;
	}
	rings->sample_ring_size = size;
	return rings->cpus.count ? NULL : error_from_errno(ENODEV, "perf_event_open");
}

static struct error *map_largest(struct perf_rings *rings, size_t size, bool with_news)
{
	bool too_large;

	*rings = (struct perf_rings){ 0 };
	while (size > USUAL_RING && size * (size_t)sysconf(_SC_NPROCESSORS_CONF) > ALL_RINGS_LIMIT)
		size /= 2;
	for (;;) {
		struct error *err = map_rings(rings, size, with_news, &too_large);

		if (!err || !too_large || size <= SMALLEST_RING)
			return err;
		error_destroy(err);
		release(rings);
		if (with_news && size <= USUAL_RING)
			with_news = false;
		else
			size /= 2;
	}
}

struct error *perf_rings_init(struct perf_rings *rings, bool shares)
{
	struct error *err = map_largest(rings, LARGEST_RING, true);
	const size_t size = rings->sample_ring_size;

	/* The largest rings use up the usual limit, and tracing may yet be switched on. */
	if (err || (!shares && size < LARGEST_RING) || size <= USUAL_RING || !geteuid())
		return err;
	perf_rings_deinit(rings);
	return map_largest(rings, size / 2, true);
}

struct error *perf_rings_init_within(struct perf_rings *rings, size_t total)
{
	size_t size = LARGEST_RING;

	while (size > USUAL_RING && size * (size_t)sysconf(_SC_NPROCESSORS_ONLN) > total)
		size /= 2;
	return map_largest(rings, size, true);
}

struct error *perf_rings_init_plain(struct perf_rings *rings, size_t size)
{
	return map_largest(rings, MAX(size, SMALLEST_RING), false);
}

void perf_rings_deinit(struct perf_rings *rings)
{
	release(rings);
	vector_deinit(&rings->cpus);
}

/* Every sample takes its whole room in the ring, however little of it the stack fills. */
uint32_t perf_rings_stack_copy(const struct perf_rings *rings, uint64_t interval)
{
	const uint64_t room = rings->sample_ring_size * interval / RING_ENDURANCE;
	const uint64_t size = MIN(room, rings->sample_ring_size / 8);

	return (uint32_t)MAX(MIN(size, LARGEST_STACK_COPY), SMALLEST_STACK_COPY) & ~7U;
}

bool perf_may_sample_kernel(const struct perf_rings *rings)
{
	struct perf_event_attr attr = perf_base_attr(PERF_COUNT_SW_TASK_CLOCK);

	attr.exclude_kernel = 0;
	AUTO_CLOSE int fd = perf_open(&attr, 0, rings->cpus.items[0].samples.cpu);
	return fd >= 0;
}

struct pending {
	const struct perf_sink *sink;
	struct perf_ring *ring;
	const struct perf_event_header *record;
	const struct record_id *id;
};

static bool load_next(struct pending *pending, uint64_t until)
{
	const struct perf_event_header *record = perf_ring_peek(pending->ring);

	if (!record)
		return false;
	pending->record = record;
	if (record->type == PERF_RECORD_SAMPLE)
		pending->id = (const void *)(record + 1);
	else
		pending->id =
			(const struct record_id *)((const uint8_t *)record + record->size) - 1;
	return pending->id->time <= until;
}

static void sift_down(struct pending *heap, size_t count, size_t index)
{
	for (size_t child; (child = 2 * index + 1) < count; index = child) {
		if (child + 1 < count && heap[child + 1].id->time < heap[child].id->time)
			child++;
		if (heap[index].id->time <= heap[child].id->time)
			return;
		const struct pending older = heap[child];
		heap[child] = heap[index];
		heap[index] = older;
	}
}

/* Returns how many of @feed's rings have records, and so were put in @out. */
static size_t load_first(const struct perf_feed *feed, uint64_t until, struct pending *out)
{
	size_t count = 0;

	vector_for_each (cpu, &feed->rings->cpus) {
		struct perf_ring *const both[] = { &cpu->samples, &cpu->news };

		for (size_t i = 0; i < ARRAY_SIZE(both) && both[i]->page; i++) {
			perf_ring_refresh(both[i]);
			out[count] = (struct pending){ .sink = &feed->sink, .ring = both[i] };
			count += load_next(&out[count], until);
		}
	}
	return count;
}

/*
 * Whatever caused a record stamped before @until was itself written before @until, so it is in one
 * of the rings by now: a sample never overtakes the mapping that it needs.
 */
void perf_rings_drain(const struct perf_feed *feeds, size_t feed_count, uint64_t until)
{
	size_t room = 1, count = 0;

	for (size_t i = 0; i < feed_count; i++)
		room += 2 * feeds[i].rings->cpus.count;

	AUTO_FREE struct pending *heap = xcalloc(room, sizeof(*heap));
	for (size_t i = 0; i < feed_count; i++)
		count += load_first(&feeds[i], until, heap + count);
	for (size_t i = count / 2; i-- > 0;)
		sift_down(heap, count, i);
	while (count) {
		const struct perf_sink *sink = heap->sink;

		sink->record(sink->context, heap->record, heap->id, heap->ring->cpu);
		if (perf_ring_advance(heap->ring, heap->record) && sink->overflow)
			sink->overflow(sink->context, heap->ring->carries_news);
		if (!load_next(heap, until))
			*heap = heap[--count];
		sift_down(heap, count, 0);
	}
}
