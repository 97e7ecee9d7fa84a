#include "config.h"

#include "collector/sources/counters/source.h"

#include "collector/base/text.h"
#include "collector/sources/counters/meter.h"
#include "collector/sources/describe.h"
#include "collector/sources/perf/probe.h"

struct counting {
	struct source source;
	VECTOR(struct meter *) meters;
	/* What they were opened for. */
	char *counters;
	bool has_stacks, has_kernel_frames, is_on;
};

static struct counting *counting_of(struct source *source)
{
	return (struct counting *)source;
}

static void set_on(struct counting *counting, bool on)
{
	vector_for_each (meter, &counting->meters)
		meter_enable(*meter, on);
	counting->is_on = on;
}

static void close_meters(struct counting *counting)
{
	set_on(counting, false);
	/* Closing one reads the rings, which may end threads, which the others hear of. */
	while (counting->meters.count)
		meter_close(counting->meters.items[--counting->meters.count]);
	string_replace(&counting->counters, NULL);
}

static struct error *open_meters(struct counting *counting)
{
	struct collection *collection = counting->source.collection;
	const struct settings *settings = &collection->settings;
	const size_t earlier = collection->counter_samples ? collection->counter_kinds.count : 0;
	AUTO_DEINIT(counters_deinit) counter_list list = { 0 };
	struct error *err = counters_parse(settings->counters, &list) ?: counters_check(&list);

	for (size_t i = 0; i < list.count && !err; i++) {
		struct meter *meter;

		if (!(err = meter_open(collection, &list.items[i], list.count, &meter)))
			vector_push(&counting->meters, meter);
	}
	if (err) {
		close_meters(counting);
		return err;
	}
	if (earlier && collection->counter_kinds.count > MIN(earlier, list.count))
		describe_setting(collection->founder, CAVEAT_SETTING "counters changed",
				 "the counters cover different times");
	string_replace(&counting->counters, settings->counters);
	counting->has_stacks = settings->stack_depth > 1;
	counting->has_kernel_frames = settings->kernel_frames;
	return NULL;
}

static bool is_outdated(const struct counting *counting)
{
	const struct collection *collection = counting->source.collection;
	const struct settings *settings = &collection->settings;

	/* An event that is to start at an exec cannot be told otherwise. */
	return !counting->counters || !text_equal(counting->counters, settings->counters) ||
	       counting->has_stacks != (settings->stack_depth > 1) ||
	       counting->has_kernel_frames != settings->kernel_frames ||
	       (collection->founder->awaits_exec && counting->is_on != !collection->paused_at);
}

static struct error *counting_follow(struct source *source)
{
	struct counting *counting = counting_of(source);
	struct error *err = NULL;

	if (is_outdated(counting)) {
		close_meters(counting);
		err = open_meters(counting);
	}
	set_on(counting, !source->collection->paused_at);
	return err;
}

static void counting_stop(struct source *source)
{
	struct counting *counting = counting_of(source);

	close_meters(counting);
	vector_deinit(&counting->meters);
	free(counting);
}

static struct error *counting_start(struct collection *collection, struct source **ret)
{
	struct counting *counting = NEW(struct counting);

	counting->source = (struct source){ &counter_source, collection, 0 };

	struct error *err = counting_follow(&counting->source);
	if (err)
		counting_stop(&counting->source);
	else
		*ret = &counting->source;
	return err;
}

static void counting_drain(struct source *source)
{
	source->deadline = perf_probes_drain(source->collection);
	vector_for_each (meter, &counting_of(source)->meters)
		meter_serve(*meter);
}

static void counting_watch(struct source *source, poll_list *list)
{
	perf_probes_watch(source->collection, list);
}

static void counting_thread_ending(struct source *source, struct thread *thread,
				   uint64_t time UNUSED)
{
	perf_probes_catch_up(source->collection);
	vector_for_each (meter, &counting_of(source)->meters)
		meter_describe(*meter, thread->process);
}

const struct source_ops counter_source = {
	.name = "counters",
	.start = counting_start,
	.stop = counting_stop,
	.watch = counting_watch,
	.drain = counting_drain,
	.follow = counting_follow,
	.thread_ending = counting_thread_ending,
};
