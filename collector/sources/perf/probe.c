#include "config.h"

#include "collector/sources/perf/probe.h"

#include "collector/base/clock.h"
#include "collector/sources/family.h"
#include "collector/sources/kernel/recording.h"
#include "collector/sources/perf/escort.h"
#include "collector/sources/perf/hub.h"

#define IDLE_DRAIN_PERIOD (100 * NS_PER_MS)
#define WAITING_DRAIN_PERIOD (5 * NS_PER_MS)

enum {
	FEWEST_SAMPLES_IN_RING = 64,
};

struct perf_probe {
	struct collection *collection;
	struct probe_spec spec;
	struct perf_rings rings;
	struct perf_events events;
	struct perf_seeding seeding;
	struct map voices; /* see perf_is_repeat */
	uint64_t lost;	   /* as the rings have told so far */
};

struct perf_hub {
	VECTOR(struct perf_probe *) probes;
	struct escort *escort; /* NULL beside the perf engine */
	bool is_reading, has_waiting;
	bool keeps_family; /* it is in the middle of a change */
};

static void report_loss(const struct perf_probe *probe, uint64_t count)
{
	if (count && probe->spec.lost)
		probe->spec.lost(probe->spec.context, count);
}

static void count_taken(const struct perf_probe *probe, uint64_t count)
{
	if (probe->spec.tally)
		probe->spec.tally->samples += count;
}

static void report_overflow(struct perf_probe *probe, uint64_t count)
{
	probe->lost += count;
	count_taken(probe, count);
	report_loss(probe, count);
}

static bool read_state(const struct probe_spec *spec, struct cursor *body, struct unwind_input *ret)
{
	if (spec->state == PROBE_NO_STATE || cursor_u64(body) != PERF_SAMPLE_REGS_ABI_64)
		return false;
	if (spec->state == PROBE_STACK)
		return perf_decode_state(body, ret);
	registers_set(&ret->registers, REGISTER_PC, cursor_u64(body));
	return true;
}

static void deliver(const struct perf_probe *probe, struct process *process, struct thread *thread,
		    const struct perf_event_header *record, uint32_t cpu)
{
	const struct perf_host *host = probe->collection->perf_host;
	const struct record_id *id = (const void *)(record + 1);
	const size_t size = record->size - sizeof(*record);
	struct cursor body = cursor_over(id, size);
	struct probe_sample sample = {
		.process = process,
		.thread = thread,
		.tid = (pid_t)id->tid,
		.time = id->time,
		.cpu = cpu + 1,
		.in_kernel =
			(record->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER,
		.is_exact = record->misc & PERF_RECORD_MISC_EXACT_IP,
	};

	cursor_bytes(&body, offsetof(struct record_id, event));
	if (probe->spec.with_address)
		sample.address = cursor_u64(&body);
	cursor_u64(&body);
	if (probe->spec.with_kernel_frames)
		sample.kernel = kernel_chain_read(&body);
	if (probe->spec.with_physical_address)
		sample.physical_address = ((const uint64_t *)id)[size / sizeof(uint64_t) - 1];
	if (probe->spec.with_raw) {
		sample.raw_size = cursor_u32(&body);
		sample.raw = cursor_bytes(&body, sample.raw_size);
	}
	sample.has_state = read_state(&probe->spec, &body, &sample.state) &&
			   (!host || id->time >= host->decoder->blind_until);
	probe->spec.sample(probe->spec.context, &sample);
}

static void deliver_mapping(const struct perf_probe *probe, struct process *process,
			    const struct perf_event_header *record)
{
	const struct mapping_report report = perf_decode_mapping(record);

	if (process && !process->awaits_exec)
		probe->spec.mapped(probe->spec.context, process, &report,
				   perf_decode_access(record));
}

static void receive_escorted(void *owner, struct process *process,
			     const struct perf_event_header *record, uint32_t cpu)
{
	struct collection *collection = ((struct perf_probe *)owner)->collection;
	const struct record_id *id = (const void *)(record + 1);
	struct thread *thread = map_get(&collection->threads, id->tid);

	if (record->type == PERF_RECORD_MMAP2) {
		deliver_mapping(owner, process, record);
		return;
	}
	if (!process) {
		report_loss(owner, 1);
		return;
	}
	if (!thread && !collection->traits.is_tracer && !collection->perf_hub->keeps_family &&
	    !procfs_is_ending(process->pid, (pid_t)id->tid))
		thread = family_thread(collection, process->pid, (pid_t)id->tid, id->time);
	deliver(owner, process, thread && thread->process == process ? thread : NULL, record, cpu);
}

static void on_sample(struct perf_probe *probe, const struct perf_event_header *record,
		      const struct record_id *id, uint32_t cpu)
{
	struct collection *collection = probe->collection;
	/* The address comes before the event's id. */
	const uint64_t event = (&id->event)[probe->spec.with_address];

	if (probe->seeding.seeded > 1 &&
	    perf_is_repeat(&probe->voices, collection, id->tid, cpu, event))
		return;
	if (collection->perf_hub->escort) {
		escort_offer(collection->perf_hub->escort, probe, record, id, cpu);
		return;
	}

	struct thread *thread = map_get(&collection->threads, id->tid);
	if (!thread || thread->process->pid != (pid_t)id->pid)
		thread = family_thread(collection, (pid_t)id->pid, (pid_t)id->tid, id->time);

	struct process *process =
		thread ? thread->process : map_get(&collection->processes, id->pid);
	if (!process)
		report_loss(probe, 1);
	else if (!process->awaits_exec)
		deliver(probe, process, thread, record, cpu);
}

static void on_record(void *context, const struct perf_event_header *record,
		      const struct record_id *id, uint32_t cpu)
{
	struct perf_probe *probe = context;

	if (record->type == PERF_RECORD_SAMPLE) {
		count_taken(probe, 1);
		on_sample(probe, record, id, cpu);
	} else if (record->type == PERF_RECORD_THROTTLE && probe->spec.tally) {
		probe->spec.tally->throttles++;
	} else if (record->type == PERF_RECORD_MMAP2 && probe->collection->perf_hub->escort) {
		escort_offer(probe->collection->perf_hub->escort, probe, record, id, cpu);
	} else if (record->type == PERF_RECORD_MMAP2) {
		deliver_mapping(probe, map_get(&probe->collection->processes, id->pid), record);
	} else if (record->type == PERF_RECORD_LOST) {
		report_overflow(probe, perf_decode_lost(record));
	}
}

void perf_hub_merge(struct collection *collection, const struct perf_feed *feed)
{
	const struct perf_hub *hub = collection->perf_hub;
	const size_t count = hub ? hub->probes.count : 0;
	AUTO_FREE struct perf_feed *feeds = xcalloc(count + 1, sizeof(*feeds));

	for (size_t i = 0; i < count; i++)
		feeds[i] = (struct perf_feed){ &hub->probes.items[i]->rings,
					       { on_record, NULL, hub->probes.items[i] } };
	feeds[count] = *feed;
	perf_rings_drain(feeds, count + 1, clock_now());
}

void perf_hub_spawned(struct collection *collection, pid_t parent, pid_t child, uint64_t time)
{
	if (!collection->perf_hub)
		return;
	vector_for_each (probe, &collection->perf_hub->probes)
		perf_seeding_spawned(&(*probe)->seeding, parent, child, time);
}

static void read_rings(void *context)
{
	struct collection *collection = context;
	struct perf_hub *hub = collection->perf_hub;

	if (!hub->escort) {
		if (collection->perf_host)
			collection->perf_host->read_rings(collection->perf_host->context);
		return;
	}
	if (hub->is_reading)
		return;

	const struct perf_feed news = escort_feed(hub->escort);
	hub->is_reading = true;
	escort_release(hub->escort, NULL);
	perf_hub_merge(collection, &news);
	hub->has_waiting = escort_release(hub->escort, NULL);
	hub->is_reading = false;
}

void perf_probes_catch_up(struct collection *collection)
{
	/* The perf engine ends a thread in the order of the rings. */
	if (!collection->perf_hub || !collection->perf_hub->escort)
		return;
	collection->perf_hub->keeps_family = true;
	read_rings(collection);
	collection->perf_hub->keeps_family = false;
}

uint64_t perf_probes_drain(struct collection *collection)
{
	const struct perf_hub *hub = collection->perf_hub;

	if (hub)
		read_rings(collection);
	return clock_now() + (hub && hub->has_waiting ? WAITING_DRAIN_PERIOD : IDLE_DRAIN_PERIOD);
}

bool perf_probes_are_behind(const struct collection *collection)
{
	return collection->perf_hub && collection->perf_hub->has_waiting;
}

static void watch_rings(const struct perf_rings *rings, poll_list *list)
{
	vector_for_each (cpu, &rings->cpus)
		vector_push(list, (struct pollfd){ .fd = cpu->samples.fd, .events = POLLIN });
}

void perf_probes_watch(struct collection *collection, poll_list *list)
{
	const struct perf_hub *hub = collection->perf_hub;

	if (!hub)
		return;
	vector_for_each (probe, &hub->probes)
		watch_rings(&(*probe)->rings, list);
	if (hub->escort)
		watch_rings(escort_feed(hub->escort).rings, list);
}

static void drop_hub_if_idle(struct collection *collection)
{
	struct perf_hub *hub = collection->perf_hub;

	if (hub->probes.count)
		return;
	escort_destroy(hub->escort);
	vector_deinit(&hub->probes);
	free(TAKE(collection->perf_hub));
}

static struct error *open_hub(struct collection *collection)
{
	if (collection->perf_hub)
		return NULL;

	struct perf_hub *hub = collection->perf_hub = NEW(struct perf_hub);
	if (collection->perf_host)
		return NULL;

	struct error *err = escort_create(collection, receive_escorted, &hub->escort);
	return err ? err : escort_seed(hub->escort, read_rings, collection);
}

static void describe(struct perf_probe *probe)
{
	struct probe_spec *spec = &probe->spec;
	struct perf_event_attr *attr = &probe->events.attr;

	*attr = perf_base_attr(spec->config);
	attr->type = spec->type;
	attr->sample_period = MAX(spec->period, 1);
	attr->exclude_kernel = !spec->with_kernel;
	attr->exclude_user = spec->without_user;
	attr->config1 = spec->more_config[0];
	attr->config2 = spec->more_config[1];
	attr->precise_ip = spec->precision;
	attr->enable_on_exec = spec->starts_at_exec;
	attr->exclude_callchain_user = spec->with_kernel_frames;
	attr->sample_max_stack = spec->with_kernel_frames && !spec->stack_copy;
	probe->events.is_timed = spec->tally;
	attr->inherit = 1;
	attr->mmap_data = attr->mmap2 = spec->mapped != NULL;
	attr->sample_type |= (spec->with_address ? PERF_SAMPLE_ADDR : 0) |
			     (spec->with_physical_address ? PERF_SAMPLE_PHYS_ADDR : 0) |
			     (spec->with_kernel_frames ? PERF_SAMPLE_CALLCHAIN : 0) |
			     (spec->with_raw ? PERF_SAMPLE_RAW : 0) |
			     (spec->state != PROBE_NO_STATE ? PERF_SAMPLE_REGS_USER : 0);
	if (spec->state == PROBE_PC)
		attr->sample_regs_user = registers_perf_pc_mask;
	if (spec->state != PROBE_STACK)
		return;

	const size_t fewest = spec->fewest_samples ?: FEWEST_SAMPLES_IN_RING;
	const size_t most = MIN(probe->rings.sample_ring_size / fewest, LARGEST_STACK_COPY);
	attr->sample_type |= PERF_SAMPLE_STACK_USER;
	attr->sample_regs_user = registers_perf_mask;
	attr->sample_stack_user = (uint32_t)MIN(spec->stack_copy, most) & ~7U;
}

struct error *perf_probe_open(struct collection *collection, const struct probe_spec *spec,
			      struct perf_probe **ret)
{
	struct perf_probe *probe = NEW(struct perf_probe);
	struct error *err = open_hub(collection);

	probe->collection = collection;
	probe->spec = *spec;
	probe->seeding = (struct perf_seeding){
		.collection = collection,
		.rings = &probe->rings,
		.samplers = &probe->events,
		.drain = read_rings,
		.context = collection,
	};
	if (!err)
		err = perf_rings_init_plain(&probe->rings, spec->ring_size);
	vector_push(&collection->perf_hub->probes, probe);
	if (!err) {
		describe(probe);
		err = perf_seeding_run(&probe->seeding);
		probe->events.attr.disabled = !spec->starts_at_exec;
	}
	if (err)
		perf_probe_close(probe);
	else
		*ret = probe;
	return err;
}

void perf_probe_close(struct perf_probe *probe)
{
	if (!probe)
		return;

	struct collection *collection = probe->collection;
	struct perf_hub *hub = collection->perf_hub;
	perf_probe_enable(probe, false);
	read_rings(collection);
	if (hub->escort)
		escort_release(hub->escort, probe);

	/* A ring tells of a loss only in front of its next record, which may never come. */
	const uint64_t lost = perf_events_lost(&probe->events);
	report_overflow(probe, lost - MIN(lost, probe->lost));
	for (size_t i = 0; i < hub->probes.count; i++)
		if (hub->probes.items[i] == probe)
			vector_swap_remove(&hub->probes, i);
	perf_events_close(&probe->events);
	perf_rings_deinit(&probe->rings);
	map_deinit(&probe->voices);
	free(probe);
	drop_hub_if_idle(collection);
}

void perf_probe_enable(struct perf_probe *probe, bool enable)
{
	if (enable == probe->events.attr.disabled)
		perf_events_enable(&probe->events, enable);
}

struct perf_reading perf_probe_read(const struct perf_probe *probe)
{
	return perf_events_read(&probe->events, &probe->rings);
}

static struct captured_stack user_stack(struct probe_sample *sample)
{
	struct process *process = sample->process;
	enum artificial_function function = ARTIFICIAL_UNATTRIBUTED;

	/* In the middle of exec the registers are still those of the old image. */
	if (sample->has_state && sample->in_kernel &&
	    !address_space_find(process->space, sample->state.registers.value[REGISTER_PC]))
		function = ARTIFICIAL_KERNEL;
	else if (sample->has_state)
		return stacks_capture(process, &sample->state);
	return (struct captured_stack){
		.id = stacks_push_artificial(process, EMPTY_STACK, function),
	};
}

struct captured_stack perf_probe_stack(struct probe_sample *sample)
{
	struct captured_stack stack = user_stack(sample);

	stack.id = kernel_push(sample->process, stack.id, sample->kernel);
	return stack;
}
