/* The perf engine: the kernel samples each thread's CPU clock and copies its stack. */
#include "config.h"

#include "collector/base/clock.h"
#include "collector/sources/family.h"
#include "collector/sources/perf/decode.h"
#include "collector/sources/perf/events.h"
#include "collector/sources/source.h"

#define IDLE_DRAIN_PERIOD (100 * NS_PER_MS)
/* After news, more is usually close behind: let it gather. */
#define NEWS_REST (2 * NS_PER_MS)
/* How long a ring must last a busy CPU while the agent waits for its turn. */
#define RING_ENDURANCE (32 * NS_PER_MS)

enum {
	/* A record's size is 16 bits, and its registers take some of that. */
	LARGEST_STACK_COPY = (64 << 10) - 256,
	SMALLEST_STACK_COPY = 2 << 10,
	/* Threads that start during one round are found by the next. */
	MAX_SEED_ROUNDS = 8,
};

struct perf_source {
	struct source source;
	struct perf_rings rings;
	struct perf_events news, samplers;
	struct perf_decoder decoder;
	uint64_t interval; /* of the samplers */
	bool with_stacks, is_sampling;
	uint64_t rest_until;
	uint64_t lost_by_closed;
};

static struct perf_source *perf_of(struct source *source)
{
	return (struct perf_source *)source;
}

static bool awaits_exec(const struct collection *collection)
{
	return collection->founder->awaits_exec;
}

static void describe_news(struct perf_source *perf)
{
	struct perf_event_attr *attr = &perf->news.attr;

	*attr = perf_base_attr(PERF_COUNT_SW_DUMMY);
	attr->inherit = attr->task = attr->comm = attr->comm_exec = attr->mmap = attr->mmap2 = 1;
	attr->disabled = attr->enable_on_exec = awaits_exec(perf->source.collection);
	perf->news.is_news = true;
}

/* Every sample takes its whole room in the ring, however little of it the stack fills. */
static uint32_t stack_copy_size(const struct perf_source *perf)
{
	const uint64_t room = perf->rings.sample_ring_size * perf->interval / RING_ENDURANCE;
	const uint64_t size = MIN(room, perf->rings.sample_ring_size / 8);

	return (uint32_t)MAX(MIN(size, LARGEST_STACK_COPY), SMALLEST_STACK_COPY) & ~7U;
}

static bool may_sample_kernel(const struct perf_source *perf)
{
	struct perf_event_attr attr = perf_base_attr(PERF_COUNT_SW_TASK_CLOCK);

	attr.exclude_kernel = 0;
	AUTO_CLOSE int fd = perf_open(&attr, 0, perf->rings.cpus.items[0].samples.cpu);
	return fd >= 0;
}

static void describe_samplers(struct perf_source *perf)
{
	const struct collection *collection = perf->source.collection;
	struct perf_event_attr *attr = &perf->samplers.attr;

	perf->interval = collection->settings.interval;
	perf->with_stacks = collection->settings.stack_depth > 1;
	perf->is_sampling = collection_is_profiling(collection);
	/* A little off the round figure, so as not to fall in step with the program's own timers.
	 */
	perf->decoder.period = perf->interval - perf->interval * 3 / 1000;

	*attr = perf_base_attr(PERF_COUNT_SW_TASK_CLOCK);
	attr->sample_period = perf->decoder.period;
	attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	attr->sample_regs_user = registers_perf_mask;
	attr->sample_stack_user = perf->with_stacks ? stack_copy_size(perf) : 0;
	attr->exclude_kernel = collection->hides_kernel;
	attr->inherit = attr->context_switch = 1;
	attr->enable_on_exec = perf->is_sampling && awaits_exec(collection);
	attr->disabled = !perf->is_sampling || awaits_exec(collection);
}

/* Pins down every thread, also those that start meanwhile. */
static struct error *seed(struct perf_source *perf, struct perf_events *events)
{
	struct collection *collection = perf->source.collection;
	size_t added = 1;

	for (int round = 0; added && round < MAX_SEED_ROUNDS; round++) {
		struct error *err = perf_events_seed(events, collection, &perf->rings, &added);

		if (err)
			return err;
		perf->decoder.may_repeat |= added > 1 || (added && round);
		family_rescan(collection);
	}
	return NULL;
}

static void perf_destroy(struct perf_source *perf)
{
	perf_events_close(&perf->samplers);
	perf_events_close(&perf->news);
	perf_rings_deinit(&perf->rings);
	map_deinit(&perf->decoder.voices);
	free(perf);
}
DEFINE_AUTO(struct perf_source, perf_destroy)

static struct error *perf_start(struct collection *collection, struct source **ret)
{
	AUTO(perf_destroy) struct perf_source *perf = NEW(struct perf_source);

	perf->source = (struct source){ &perf_engine, collection, 0 };
	perf->decoder.collection = collection;

	struct error *err = perf_rings_init(&perf->rings);
	if (err)
		return err;
	collection->hides_kernel = !may_sample_kernel(perf);
	collection->sees_switches = true;
	describe_news(perf);
	describe_samplers(perf);
	if ((err = seed(perf, &perf->news)) || (err = seed(perf, &perf->samplers)))
		return err;
	*ret = &TAKE(perf)->source;
	return NULL;
}

static bool has_news(struct perf_source *perf)
{
	vector_for_each (cpu, &perf->rings.cpus) {
		if (!cpu->news.page)
			continue;
		perf_ring_refresh(&cpu->news);
		if (cpu->news.head != cpu->news.tail)
			return true;
	}
	return false;
}

static void perf_drain(struct source *source)
{
	struct perf_source *perf = perf_of(source);
	const uint64_t now = clock_now();

	if (has_news(perf))
		perf->rest_until = now + NEWS_REST;
	perf_rings_drain(&perf->rings, now, perf_decode, &perf->decoder);
	if (perf->decoder.needs_rescan)
		family_rescan(source->collection);
	perf->decoder.needs_rescan = false;
	source->deadline = perf->rest_until > now ? perf->rest_until : now + IDLE_DRAIN_PERIOD;
}

static void perf_watch(struct source *source, poll_list *list)
{
	struct perf_source *perf = perf_of(source);

	vector_for_each (cpu, &perf->rings.cpus) {
		vector_push(list, (struct pollfd){ .fd = cpu->samples.fd, .events = POLLIN });
		if (cpu->news.page && source->deadline != perf->rest_until)
			vector_push(list, (struct pollfd){ .fd = cpu->news.fd, .events = POLLIN });
	}
}

/* The period and stack size of an inherited event are fixed, so a change takes new events. */
static struct error *replace_samplers(struct perf_source *perf)
{
	perf->lost_by_closed += perf_events_lost(&perf->samplers);
	perf_events_close(&perf->samplers);
	perf_drain(&perf->source);
	map_clear(&perf->decoder.voices);
	describe_samplers(perf);
	map_for_each (entry, &perf->source.collection->threads)
		ledger_forget(entry->pointer, clock_now());
	return seed(perf, &perf->samplers);
}

static struct error *perf_follow(struct source *source)
{
	struct perf_source *perf = perf_of(source);
	const struct collection *collection = source->collection;
	const bool wanted = collection_is_profiling(collection);

	if (perf->interval != collection->settings.interval ||
	    perf->with_stacks != (collection->settings.stack_depth > 1) ||
	    (awaits_exec(collection) && wanted != perf->is_sampling))
		return replace_samplers(perf);
	if (wanted != perf->is_sampling)
		perf_events_enable(&perf->samplers, wanted);
	perf->is_sampling = wanted;
	return NULL;
}

static void perf_stop(struct source *source)
{
	struct perf_source *perf = perf_of(source);

	perf_events_enable(&perf->samplers, false);
	perf_drain(source);

	/* A ring tells of a loss only in front of its next record, which may never come. */
	const uint64_t lost = perf->lost_by_closed + perf_events_lost(&perf->samplers) +
			      perf_events_lost(&perf->news);
	if (lost > perf->decoder.lost)
		process_count(source->collection->founder, QUALITY_LOST, lost - perf->decoder.lost);
	perf_destroy(perf);
}

const struct source_ops perf_engine = {
	.name = "perf",
	.start = perf_start,
	.stop = perf_stop,
	.watch = perf_watch,
	.drain = perf_drain,
	.follow = perf_follow,
};
