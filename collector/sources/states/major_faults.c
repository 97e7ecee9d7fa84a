#include "config.h"

#include "collector/sources/states/major_faults.h"

#include "collector/sources/perf/probe.h"

enum {
	/* More than a program takes to load itself. */
	FAULTS_WORTH_TIMING = 100,
	STACK_COPY = 16 << 10,
	RING_SIZE = 1 << 20,
};

struct fault_timer {
	struct source source;
	struct perf_probe *probe;
	uint64_t last_count, faults;
	bool has_count, has_tried;
};

static void on_fault(void *context UNUSED, struct probe_sample *sample)
{
	struct thread *thread = sample->thread;

	if (!thread || !thread->watch.counted_until || !sample->has_state ||
	    !sample->process->writer || sample->process->collection->is_full)
		return;

	const uint64_t page = (uint64_t)getpagesize();
	const bool is_text =
		sample->address / page == sample->state.registers.value[REGISTER_PC] / page;
	const struct blockage fault = { is_text ? STATE_TEXT_FAULT : STATE_DATA_FAULT,
					perf_probe_stack(sample).id };
	watch_faulted(thread, fault, sample->time);
}

/* From the readings that sample points need anyway. */
static void count_faults(struct fault_timer *timer)
{
	uint64_t count = 0;

	map_for_each (entry, &timer->source.collection->processes)
		count += ((const struct process *)entry->pointer)->usage.value[USAGE_MAJOR_FAULTS];
	if (timer->has_count)
		timer->faults += count - MIN(count, timer->last_count);
	timer->last_count = count;
	timer->has_count = timer->source.collection->founder->usage.read_at != 0;
}

static void timer_drain(struct source *source)
{
	struct fault_timer *timer = (struct fault_timer *)source;
	struct collection *collection = source->collection;
	const bool is_wanted =
		collection->settings.thread_states && collection_is_profiling(collection);
	const struct probe_spec spec = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_PAGE_FAULTS_MAJ,
		.with_address = true,
		.state = PROBE_STACK,
		.stack_copy = STACK_COPY,
		.ring_size = RING_SIZE,
		.sample = on_fault,
	};

	if (!timer->has_tried && is_wanted)
		count_faults(timer);
	if (!timer->has_tried && timer->faults >= FAULTS_WORTH_TIMING) {
		timer->has_tried = true;
		/* Without it, the time is still accounted for. */
		error_destroy(perf_probe_open(collection, &spec, &timer->probe));
	}
	if (timer->probe)
		perf_probe_enable(timer->probe, is_wanted);
}

static void timer_watch(struct source *source, poll_list *list)
{
	if (((struct fault_timer *)source)->probe)
		perf_probes_watch(source->collection, list);
}

static struct error *timer_start(struct collection *collection, struct source **ret)
{
	struct fault_timer *timer = NEW(struct fault_timer);

	timer->source = (struct source){ &major_fault_timer, collection, UINT64_MAX };
	*ret = &timer->source;
	return NULL;
}

static void timer_stop(struct source *source)
{
	perf_probe_close(((struct fault_timer *)source)->probe);
	free(source);
}

const struct source_ops major_fault_timer = {
	.name = "major faults",
	.start = timer_start,
	.stop = timer_stop,
	.watch = timer_watch,
	.drain = timer_drain,
};
