#include "config.h"

#include "collector/sources/counters/meter.h"

#include <inttypes.h>

#include "collector/base/clock.h"
#include "collector/base/text.h"
#include "collector/sources/counters/scale.h"
#include "collector/sources/data/regions.h"
#include "collector/sources/describe.h"
#include "collector/sources/perf/probe.h"

/* A reading interrupts every CPU that runs the target, so they grow rarer up to this. */
#define FIRST_READING_PERIOD (10 * NS_PER_MS)
#define READING_PERIOD (200 * NS_PER_MS)

enum {
	STACK_COPY = 32 << 10,
	/* For all counters, on each CPU. An ordinary user may lock little. */
	RING_BUDGET = 16 << 20,
	USER_RING_BUDGET = 2 << 20,
	STEADY_SAMPLES_IN_RING = 16,
	READING_COST_FACTOR = 50,
	NOTABLE_PERCENT = 5,
};

struct meter {
	struct collection *collection;
	struct counter counter;
	const struct kind_spec *kind;
	struct perf_probe *probe;
	struct probe_tally tally;
	struct counter_scale scale;
	uint64_t count; /* the kernel's, as last read */
	uint64_t read_at, next_reading, reading_period;
	uint64_t samples, lost;
	uint64_t sampled, unsampled; /* the sums that were written */
	bool has_strangers;	     /* processes that are counted but not recorded */
	bool told_scaled, told_throttled;
};

/* Writers know a kind by its address, and need it to their end. */
static const struct kind_spec *kind_for(struct collection *collection,
					const struct counter *counter)
{
	struct counter_kind *kind = NEW(struct counter_kind);

	counter_kind_init(kind, counter->name, counter->title,
			  counter_is_clock(counter) ? UNIT_NANOSECONDS : UNIT_NUMBER,
			  counter->wants_addresses);
	vector_for_each (known, &collection->counter_kinds) {
		if (text_equal((*known)->name, kind->name) &&
		    (*known)->spec.field_count == kind->spec.field_count) {
			free(kind);
			return &(*known)->spec;
		}
	}
	vector_push(&collection->counter_kinds, kind);
	return &kind->spec;
}

static void add_caveat(const struct meter *meter, struct process *process, const char *topic,
		       const char *text)
{
	AUTO_FREE char *name = xasprintf(CAVEAT_SETTING "%s %s", meter->counter.name, topic);
	AUTO_FREE char *value = xasprintf("%s %s", meter->counter.name, text);

	describe_setting(process, name, value);
}

void meter_describe(struct meter *meter, struct process *process)
{
	meter->has_strangers |= !process->writer;
	if (!process->writer)
		return;
	writer_add_kind(process->writer, meter->kind);
	if (meter->counter.misses_kernel && !counter_is_clock(&meter->counter))
		describe_setting(process, CAVEAT_SETTING "hwprofile",
				 "counters leave out the kernel");
	if (meter->scale.has_scaled)
		add_caveat(meter, process, "scaled", "multiplexed and scaled");
	if (meter->tally.throttles)
		add_caveat(meter, process, "throttled",
			   "throttled, so too low where it is densest");
	if (counter_is_scheduling(&meter->counter) && meter->collection->tracer)
		add_caveat(meter, process, "stops", "too high, by the stops of ptrace");
}

static void describe_everywhere(struct meter *meter)
{
	meter_describe(meter, meter->collection->founder);
	map_for_each (entry, &meter->collection->processes)
		meter_describe(meter, entry->pointer);
}

static void take_reading(struct meter *meter)
{
	const uint64_t start = clock_now();
	const struct perf_reading reading = perf_probe_read(meter->probe);

	meter->count = reading.count;
	if (!counter_is_software(&meter->counter))
		counter_scale_update(&meter->scale,
				     (struct counter_times){ reading.enabled, reading.running });
	meter->read_at = start;
	meter->reading_period =
		MIN(MAX(2 * meter->reading_period, FIRST_READING_PERIOD), READING_PERIOD);
	meter->next_reading =
		start + MAX(meter->reading_period, READING_COST_FACTOR * (clock_now() - start));
}

/* What @samples from around @time stand for. Software events never take turns. */
static uint64_t weigh(struct meter *meter, uint64_t samples, uint64_t time)
{
	if (!counter_is_software(&meter->counter) && meter->probe && time > meter->read_at &&
	    clock_now() >= meter->next_reading)
		take_reading(meter);
	return counter_scale_recent(&meter->scale, samples * meter->counter.interval);
}

static void on_sample(void *context, struct probe_sample *sample)
{
	struct meter *meter = context;
	const struct thread *thread = sample->thread;

	if ((thread && thread->is_paused) || !process_takes_event(sample->process))
		return;

	const bool is_precise = sample->is_exact || counter_is_page_fault(&meter->counter);
	const uint64_t fields[COUNTER_ADDRESS_FIELDS] = {
		[COUNTER_FIELD_TYPE] = is_precise ? COUNTER_PRECISE : COUNTER_OVERFLOW,
		[COUNTER_FIELD_COUNT] = weigh(meter, 1, sample->time),
		[COUNTER_FIELD_VIRTUAL] = sample->address,
		[COUNTER_FIELD_PHYSICAL] = sample->physical_address,
	};
	const struct captured_stack stack = perf_probe_stack(sample);

	if (meter->counter.wants_addresses)
		regions_note(sample->process, sample->thread, &stack, sample->address,
			     sample->time);
	meter->samples++;
	meter->sampled += fields[COUNTER_FIELD_COUNT];
	meter->collection->counter_samples++;
	process_add_event(sample->process, meter->kind,
			  (struct event){ sample->time, thread ? thread->id : NO_THREAD,
					  sample->cpu, stack.id, fields });
}

static void write_unsampled(struct meter *meter, uint64_t count)
{
	struct process *founder = meter->collection->founder;
	const uint64_t fields[COUNTER_ADDRESS_FIELDS] = {
		[COUNTER_FIELD_TYPE] = COUNTER_UNSAMPLED,
		[COUNTER_FIELD_COUNT] = count,
	};

	if (!count || !process_takes_event(founder))
		return;
	meter->unsampled += count;
	process_add_event(founder, meter->kind,
			  (struct event){ clock_now(), NO_THREAD, NO_CPU,
					  stacks_push_artificial(founder, EMPTY_STACK,
								 ARTIFICIAL_UNATTRIBUTED),
					  fields });
}

static void on_lost(void *context, uint64_t samples)
{
	struct meter *meter = context;

	meter->lost += samples;
	process_count(meter->collection->founder, QUALITY_LOST, samples);
	write_unsampled(meter, weigh(meter, samples, clock_now()));
}

static size_t ring_size(size_t count)
{
	size_t size = geteuid() ? USER_RING_BUDGET : RING_BUDGET;

	for (size_t served = 1; served < count; served *= 2)
		size /= 2;
	return size;
}

struct error *meter_open(struct collection *collection, const struct counter *counter, size_t count,
			 struct meter **ret)
{
	AUTO_FREE struct meter *meter = NEW(struct meter);
	const bool comes_in_bursts = counter_is_software(counter) && !counter_is_clock(counter);
	const struct probe_spec spec = {
		.type = counter->code.type,
		.config = counter->code.config[0],
		.more_config = { counter->code.config[1], counter->code.config[2] },
		.period = counter->interval,
		.precision = counter->precision,
		.with_kernel = counter->modes & COUNT_KERNEL,
		.without_user = !(counter->modes & COUNT_USER),
		.with_address = counter->wants_addresses,
		.with_physical_address = counter->has_physical_addresses,
		.with_kernel_frames = collection->settings.kernel_frames,
		.starts_at_exec = collection->founder->awaits_exec && !collection->paused_at,
		.state = PROBE_STACK,
		.stack_copy = collection->settings.stack_depth > 1 ? STACK_COPY : 0,
		.ring_size = ring_size(count),
		.fewest_samples = comes_in_bursts ? 0 : STEADY_SAMPLES_IN_RING,
		.tally = &meter->tally,
		.sample = on_sample,
		.lost = on_lost,
		.context = meter,
	};

	meter->collection = collection;
	meter->counter = *counter;
	meter->kind = kind_for(collection, counter);

	struct error *err = perf_probe_open(collection, &spec, &meter->probe);
	if (err)
		return error_wrap(err, "counter '%s'", counter->text);
	describe_everywhere(meter);
	*ret = TAKE(meter);
	return NULL;
}

void meter_enable(struct meter *meter, bool enable)
{
	perf_probe_enable(meter->probe, enable);
}

void meter_serve(struct meter *meter)
{
	const bool is_throttled = meter->tally.throttles;

	if (meter->scale.has_scaled == meter->told_scaled && is_throttled == meter->told_throttled)
		return;
	if (is_throttled && !meter->told_throttled)
		collection_message(meter->collection, SEVERITY_WARNING,
				   "the kernel throttled the counter %s "
				   "(kernel.perf_event_max_sample_rate); use a longer interval",
				   meter->counter.name);
	meter->told_scaled = meter->scale.has_scaled;
	meter->told_throttled = is_throttled;
	describe_everywhere(meter);
}

static void leave_account(const struct meter *meter)
{
	const struct counter_times *times = &meter->scale.latest;
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };

	buffer_printf(&text,
		      "counter %s: the kernel counted %" PRIu64 "; %" PRIu64
		      " samples stand for %" PRIu64 ", and %" PRIu64 " are <Unattributed>",
		      meter->counter.name, meter->count, meter->samples, meter->sampled,
		      meter->unsampled);
	if (meter->lost)
		buffer_printf(&text, "; %" PRIu64 " samples were lost", meter->lost);
	if (meter->tally.throttles)
		buffer_printf(&text, "; throttled %" PRIu64 " times", meter->tally.throttles);
	if (meter->scale.has_scaled)
		buffer_printf(&text, "; it had a register for %.1f%% of the time",
			      100 * (double)times->counted / (double)MAX(times->wanted, 1));
	if (meter->has_strangers)
		buffer_append_string(&text,
				     "; that count includes processes that were not followed");
	collection_message(meter->collection, SEVERITY_NOTE, "%s", buffer_string(&text));
}

static void warn_of_gaps(const struct meter *meter)
{
	const double share =
		100 * (double)meter->unsampled / (double)MAX(meter->sampled + meter->unsampled, 1);
	const bool is_by_loss = 2 * meter->lost * meter->counter.interval > meter->unsampled;
	const bool is_by_kernel = meter->counter.misses_kernel && counter_is_clock(&meter->counter);

	if (counter_scale_is_starved(&meter->scale)) {
		add_caveat(meter, meter->collection->founder, "starved", "was never counted");
		collection_message(
			meter->collection, SEVERITY_WARNING,
			"the counter %s never got a register; use fewer counters, or stop "
			"whatever else holds them",
			meter->counter.name);
	} else if (share >= NOTABLE_PERCENT) {
		collection_message(meter->collection, SEVERITY_WARNING,
				   "%.0f%% of %s is <Unattributed>: %s", share, meter->counter.name,
				   is_by_loss || meter->tally.throttles
					   ? "samples were lost; use a longer interval"
				   : is_by_kernel ? "this user gets no samples in the kernel"
						  : "threads ended between samples; use a shorter "
						    "interval");
	}
}

void meter_close(struct meter *meter)
{
	meter_enable(meter, false);
	take_reading(meter);
	perf_probe_close(TAKE(meter->probe));
	describe_everywhere(meter);

	/* Each thread leaves a part of an interval on each CPU, and nothing says whose it was. */
	const uint64_t told = meter->tally.samples * meter->counter.interval;
	if (!meter->has_strangers)
		write_unsampled(meter,
				counter_scale_overall(&meter->scale,
						      meter->count - MIN(meter->count, told)));
	meter_serve(meter);
	leave_account(meter);
	warn_of_gaps(meter);
	free(meter);
}
