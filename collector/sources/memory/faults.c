/*
 * Page faults, from perf's software events. A sample with a stack is large, and a burst of faults
 * overruns any ring. So a minor fault is told twice: with its stack, and in a few bytes that have
 * only its address and instruction. Whichever arrive make one event.
 */
#include "config.h"

#include "collector/sources/memory/memory.h"

#include <inttypes.h>

#include "collector/base/clock.h"
#include "collector/sources/data/regions.h"
#include "collector/sources/memory/fault_book.h"
#include "collector/sources/perf/probe.h"

#define SETTLE_PERIOD (250 * NS_PER_MS)
/* The two samples of a fault are a microsecond apart. */
#define TWIN_PATIENCE (10 * NS_PER_MS)

enum probe_role {
	ROLE_MAPPINGS,
	ROLE_MAJOR,
	ROLE_BRIEF,
	ROLE_FULL, /* last, to get the locked memory that is left */
	ROLE_COUNT,
};

enum {
	STACK_COPY = 32 << 10,
};

/* A thread's last minor fault, while only one of its samples has come. */
struct half_told {
	bool is_open, is_brief, is_unwritten;
	struct probe_sample sample; /* without the copy of the stack */
	struct map_segment segment;
};

struct fault_tracer {
	struct source source;
	struct fault_book book;
	struct perf_probe *probes[ROLE_COUNT];
	struct map halves; /* by tid */
	bool is_on;
	uint64_t next_settlement;
	uint64_t lost_brief, lone_full, stackless;
};

static struct fault_tracer *tracer_of(struct source *source)
{
	return (struct fault_tracer *)source;
}

static bool write_fault(struct fault_tracer *tracer, struct probe_sample *sample,
			enum fault_type type, struct map_segment segment)
{
	const struct thread *thread = sample->thread;

	if (!process_takes_event(sample->process))
		return false;

	const struct captured_stack stack = perf_probe_stack(sample);
	regions_note(sample->process, sample->thread, &stack, sample->address, sample->time);

	const struct fault fault = {
		.event = { sample->time, thread ? thread->id : NO_THREAD, sample->cpu, stack.id,
			   NULL },
		.type = type,
		.address = sample->address,
		.segment = segment,
	};
	fault_book_write(&tracer->book, sample->process, &fault);
	return true;
}

static void write_half(struct fault_tracer *tracer, struct half_told *half)
{
	if (half->is_unwritten)
		tracer->stackless += write_fault(tracer, &half->sample, FAULT_MINOR, half->segment);
	half->is_unwritten = false;
}

static void close_half(struct fault_tracer *tracer, struct half_told *half)
{
	write_half(tracer, half);
	tracer->lone_full += half->is_open && !half->is_brief;
	half->is_open = false;
}

static bool is_paused(const struct probe_sample *sample)
{
	return sample->thread && sample->thread->is_paused;
}

static bool is_twin(const struct half_told *half, const struct probe_sample *sample, bool is_brief)
{
	return half->is_open && half->is_brief != is_brief &&
	       half->sample.address == sample->address &&
	       half->sample.state.registers.value[REGISTER_PC] ==
		       sample->state.registers.value[REGISTER_PC];
}

static void on_minor(struct fault_tracer *tracer, struct probe_sample *sample, bool is_brief)
{
	struct map_entry *entry = map_insert(&tracer->halves, (uint64_t)sample->tid);

	if (!entry->pointer)
		entry->pointer = NEW(struct half_told);

	struct half_told *half = entry->pointer;
	if (is_twin(half, sample, is_brief)) {
		if (half->is_unwritten)
			write_fault(tracer, sample, FAULT_MINOR, half->segment);
		half->is_open = half->is_unwritten = false;
		return;
	}
	close_half(tracer, half);
	fault_book_count(&tracer->book, sample->process, FAULT_MINOR);
	*half = (struct half_told){
		.is_open = true,
		.is_brief = is_brief,
		.is_unwritten = is_brief && !is_paused(sample),
		.sample = *sample,
		.segment = fault_book_segment(&tracer->book, sample->process, sample->address),
	};
	if (!is_brief && !is_paused(sample))
		write_fault(tracer, sample, FAULT_MINOR, half->segment);
	/* Without a thread, nothing would tell us before its process goes. */
	if (!sample->thread)
		write_half(tracer, half);
}

static void on_brief(void *context, struct probe_sample *sample)
{
	on_minor(context, sample, true);
}

static void on_full(void *context, struct probe_sample *sample)
{
	on_minor(context, sample, false);
}

static void on_major(void *context, struct probe_sample *sample)
{
	struct fault_tracer *tracer = context;

	fault_book_count(&tracer->book, sample->process, FAULT_MAJOR);
	if (!is_paused(sample))
		write_fault(tracer, sample, FAULT_MAJOR,
			    fault_book_segment(&tracer->book, sample->process, sample->address));
}

static void on_brief_lost(void *context, uint64_t count)
{
	((struct fault_tracer *)context)->lost_brief += count;
}

static void on_mapped(void *context, struct process *process, const struct mapping_report *report,
		      unsigned access)
{
	struct fault_tracer *tracer = context;

	fault_book_mapped(&tracer->book, process, report->path,
			  (struct map_segment){ report->start, report->end, 0, access });
}

static void close_probes(struct fault_tracer *tracer)
{
	for (size_t role = ROLE_COUNT; role-- > 0;)
		perf_probe_close(TAKE(tracer->probes[role]));
}

static struct error *open_probes(struct fault_tracer *tracer, bool with_kernel)
{
	const struct collection *collection = tracer->source.collection;
	const uint32_t copy = collection->settings.stack_depth > 1 ? STACK_COPY : 0;
	/* An ordinary user may lock little, and the largest ring would leave none for the next. */
	const size_t scale = geteuid() ? 1 : 8;
	struct probe_spec specs[ROLE_COUNT] = {
		[ROLE_MAPPINGS] = { .config = PERF_COUNT_SW_DUMMY,
				    .ring_size = scale * (64 << 10),
				    .mapped = on_mapped },
		[ROLE_MAJOR] = { .config = PERF_COUNT_SW_PAGE_FAULTS_MAJ,
				 .state = PROBE_STACK,
				 .ring_size = scale * (256 << 10),
				 .sample = on_major },
		[ROLE_BRIEF] = { .config = PERF_COUNT_SW_PAGE_FAULTS_MIN,
				 .state = PROBE_PC,
				 .ring_size = scale * (1 << 20),
				 .sample = on_brief,
				 .lost = on_brief_lost },
		[ROLE_FULL] = { .config = PERF_COUNT_SW_PAGE_FAULTS_MIN,
				.state = PROBE_STACK,
				.ring_size = 16 << 20,
				.sample = on_full },
	};
	struct error *err = NULL;

	for (size_t role = 0; role < ROLE_COUNT && !err; role++) {
		specs[role].type = PERF_TYPE_SOFTWARE;
		specs[role].with_kernel = with_kernel;
		specs[role].with_address = true;
		specs[role].stack_copy = copy;
		specs[role].context = tracer;
		err = perf_probe_open(tracer->source.collection, &specs[role],
				      &tracer->probes[role]);
	}
	if (err)
		close_probes(tracer);
	return err;
}

static void open_what_is_allowed(struct fault_tracer *tracer)
{
	struct collection *collection = tracer->source.collection;
	AUTO(error_destroy) struct error *with_kernel = open_probes(tracer, true);

	if (!with_kernel)
		return;

	AUTO(error_destroy) struct error *err = open_probes(tracer, false);
	if (err)
		collection_message(collection, SEVERITY_WARNING,
				   "page faults are only counted, without stacks or addresses: %s "
				   "(see dwell doctor)",
				   err->message);
	else
		collection_message(collection, SEVERITY_NOTE,
				   "page faults inside system calls are <Unattributed>, since this "
				   "user may not sample the kernel");
}

static void enable(struct fault_tracer *tracer, bool on)
{
	for (size_t role = ROLE_MAJOR; role < ROLE_COUNT && tracer->probes[role]; role++)
		perf_probe_enable(tracer->probes[role], on);
}

static void read_samples(struct fault_tracer *tracer, uint64_t patience)
{
	const uint64_t now = clock_now();

	tracer->source.deadline = perf_probes_drain(tracer->source.collection);
	map_for_each (entry, &tracer->halves) {
		struct half_told *half = entry->pointer;

		if (!patience || half->sample.time + patience < now)
			write_half(tracer, half);
	}
}

static void switch_off(struct fault_tracer *tracer)
{
	fault_book_read(&tracer->book);
	enable(tracer, false);
	read_samples(tracer, 0);
	if (!perf_probes_are_behind(tracer->source.collection))
		fault_book_settle(&tracer->book);
}

static struct error *faults_follow(struct source *source)
{
	struct fault_tracer *tracer = tracer_of(source);
	const bool wanted = !source->collection->paused_at;

	if (wanted && !tracer->is_on) {
		read_samples(tracer, 0);
		enable(tracer, true);
		fault_book_restart(&tracer->book);
	} else if (!wanted && tracer->is_on) {
		switch_off(tracer);
		tracer->book.covers_family = false;
	}
	tracer->is_on = wanted;
	return NULL;
}

static struct error *faults_start(struct collection *collection, struct source **ret)
{
	struct fault_tracer *tracer = NEW(struct fault_tracer);

	tracer->source = (struct source){ &fault_source, collection, 0 };
	fault_book_init(&tracer->book, collection);
	writer_add_kind(collection->founder->writer, &fault_kind);
	open_what_is_allowed(tracer);
	if (tracer->probes[ROLE_MAPPINGS])
		perf_probe_enable(tracer->probes[ROLE_MAPPINGS], true);
	*ret = &tracer->source;
	return faults_follow(&tracer->source);
}

static void faults_drain(struct source *source)
{
	struct fault_tracer *tracer = tracer_of(source);
	const uint64_t now = clock_now();
	const bool settles = tracer->is_on && now >= tracer->next_settlement;

	if (settles)
		fault_book_read(&tracer->book);
	read_samples(tracer, TWIN_PATIENCE);
	if (settles && !perf_probes_are_behind(source->collection))
		fault_book_settle(&tracer->book);
	if (settles)
		tracer->next_settlement = now + SETTLE_PERIOD;
}

/* So that each sample has the faults that the kernel counted in it. */
static void faults_point_due(struct source *source)
{
	tracer_of(source)->next_settlement = 0;
	faults_drain(source);
}

static void faults_watch(struct source *source, poll_list *list)
{
	perf_probes_watch(source->collection, list);
}

static void faults_thread_ending(struct source *source, struct thread *thread, uint64_t time UNUSED)
{
	struct fault_tracer *tracer = tracer_of(source);

	perf_probes_catch_up(source->collection);

	AUTO_FREE struct half_told *half = map_get(&tracer->halves, (uint64_t)thread->tid);
	if (half) {
		close_half(tracer, half);
		map_remove(&tracer->halves, (uint64_t)thread->tid);
	}
	if (thread->process->threads.count == 1)
		fault_book_end(&tracer->book, thread->process,
			       tracer->is_on && !perf_probes_are_behind(source->collection));
}

static void faults_stop(struct source *source)
{
	struct fault_tracer *tracer = tracer_of(source);

	if (tracer->is_on)
		switch_off(tracer);
	close_probes(tracer);
	map_for_each (entry, &tracer->halves) {
		close_half(tracer, entry->pointer);
		free(entry->pointer);
	}
	fault_book_close(&tracer->book,
			 tracer->lost_brief - MIN(tracer->lost_brief, tracer->lone_full));
	if (tracer->stackless > tracer->book.booked[FAULT_MINOR] / 100)
		collection_message(source->collection, SEVERITY_WARNING,
				   "%" PRIu64 " page faults came too fast for their stacks; they "
				   "have a function and an address, under <Truncated-stack>",
				   tracer->stackless);
	map_deinit(&tracer->halves);
	fault_book_deinit(&tracer->book);
	free(tracer);
}

const struct source_ops fault_source = {
	.name = "faults",
	.start = faults_start,
	.stop = faults_stop,
	.watch = faults_watch,
	.drain = faults_drain,
	.follow = faults_follow,
	.thread_ending = faults_thread_ending,
	.point_due = faults_point_due,
};
