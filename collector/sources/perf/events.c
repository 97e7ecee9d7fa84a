#include "config.h"

#include "collector/sources/perf/events.h"

#include <sys/ioctl.h>

/* PERF_FORMAT_LOST, which older headers lack. */
#define READ_LOST (1U << 4)

static int open_event(struct perf_events *events, pid_t tid, uint32_t cpu)
{
	if (!events->fds.count)
		events->attr.read_format = READ_LOST;

	const int fd = perf_open(&events->attr, tid, cpu);
	if (fd >= 0 || errno != EINVAL || !events->attr.read_format)
		return fd;
	events->attr.read_format = 0;
	return perf_open(&events->attr, tid, cpu);
}

static struct error *seed_thread(struct perf_events *events, const struct thread *thread,
				 const struct perf_rings *rings)
{
	vector_for_each (cpu, &rings->cpus) {
		const struct perf_ring *ring =
			events->is_news && cpu->news.page ? &cpu->news : &cpu->samples;
		const int fd = open_event(events, thread->tid, ring->cpu);
		const int errnum = errno;
		struct task_stat stat;

		/* A thread on its way out is refused in more ways than ESRCH. */
		if (fd < 0 && errnum != EMFILE &&
		    (errnum == ESRCH || !procfs_stat(thread->process->pid, thread->tid, &stat) ||
		     strchr("ZX", stat.state)))
			return NULL;
		if (fd < 0)
			return error_from_errno(errnum, "perf_event_open");
		vector_push(&events->fds, fd);
		if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd))
			return error_from_errno(errno, "cannot direct a perf event to its buffer");
	}
	return NULL;
}

struct error *perf_events_seed(struct perf_events *events, const struct collection *collection,
			       const struct perf_rings *rings, size_t *ret_added)
{
	*ret_added = 0;
	map_for_each (entry, &collection->threads) {
		if (map_insert(&events->seeded, entry->key)->value++)
			continue;
		struct error *err = seed_thread(events, entry->pointer, rings);
		if (err)
			return err;
		++*ret_added;
	}
	return NULL;
}

void perf_events_close(struct perf_events *events)
{
	vector_for_each (fd, &events->fds)
		close(*fd);
	vector_deinit(&events->fds);
	map_deinit(&events->seeded);
}

void perf_events_enable(const struct perf_events *events, bool enable)
{
	vector_for_each (fd, &events->fds)
		ioctl(*fd, enable ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

uint64_t perf_events_lost(const struct perf_events *events)
{
	uint64_t lost = 0;

	vector_for_each (fd, &events->fds) {
		struct {
			uint64_t count, lost;
		} reading;

		if (events->attr.read_format &&
		    read(*fd, &reading, sizeof(reading)) == sizeof(reading))
			lost += reading.lost;
	}
	return lost;
}
