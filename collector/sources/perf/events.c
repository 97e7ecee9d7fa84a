#include "config.h"

#include "collector/sources/perf/events.h"

#include <sys/ioctl.h>

/* PERF_FORMAT_LOST, which older headers lack. */
#define READ_LOST (1U << 4)
#define READ_TIMES (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

static int open_event(struct perf_events *events, pid_t tid, uint32_t cpu)
{
	if (!events->fds.own.count && !events->fds.keepers.count)
		events->attr.read_format = READ_LOST | (events->is_timed ? READ_TIMES : 0);

	const int fd = perf_open(&events->attr, tid, cpu);
	if (fd >= 0 || errno != EINVAL || !(events->attr.read_format & READ_LOST))
		return fd;
	events->attr.read_format &= ~READ_LOST;
	return perf_open(&events->attr, tid, cpu);
}

struct error *perf_events_add(struct perf_events *events, pid_t tid, const struct perf_rings *rings)
{
	vector_for_each (cpu, &rings->cpus) {
		const struct perf_ring *ring =
			events->is_news && cpu->news.page ? &cpu->news : &cpu->samples;
		AUTO_CLOSE int fd = open_event(events, tid, ring->cpu);

		if (fd < 0)
			return error_from_errno(errno, "perf_event_open");
		if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd))
			return error_from_errno(errno, "cannot direct a perf event to its buffer");

		struct error *err = fd_store_add(&events->fds, take_fd(&fd));
		if (err)
			return err;
	}
	return NULL;
}

void perf_events_close(struct perf_events *events)
{
	fd_store_deinit(&events->fds);
}

static void switch_event(int fd, void *enable)
{
	ioctl(fd, *(const bool *)enable ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

void perf_events_enable(struct perf_events *events, bool enable)
{
	events->attr.disabled = !enable;
	events->attr.enable_on_exec = false;
	fd_store_visit(&events->fds, switch_event, &enable);
}

static void add_reading(int fd, void *context)
{
	struct perf_reading *sum = context;
	uint64_t words[4];

	if (read(fd, words, sizeof(words)) < (ssize_t)(3 * sizeof(*words)))
		return;
	sum->count += words[0];
	sum->enabled += words[1];
	sum->running += words[2];
}

struct perf_reading perf_events_read(const struct perf_events *events,
				     const struct perf_rings *rings)
{
	struct perf_reading sum = { 0 };

	fd_store_visit(&events->fds, add_reading, &sum);
	/* The event of each CPU is enabled wherever its thread runs. */
	sum.enabled /= rings->cpus.count;
	return sum;
}

/* It comes last. */
static void add_lost(int fd, void *sum)
{
	uint64_t words[4];
	const ssize_t size = read(fd, words, sizeof(words));

	if (size >= (ssize_t)(2 * sizeof(*words)))
		*(uint64_t *)sum += words[(size_t)size / sizeof(*words) - 1];
}

uint64_t perf_events_lost(const struct perf_events *events)
{
	uint64_t lost = 0;

	if (events->attr.read_format & READ_LOST)
		fd_store_visit(&events->fds, add_lost, &lost);
	return lost;
}
