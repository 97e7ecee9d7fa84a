/* The perf engine: the kernel samples each thread's CPU clock and copies its stack. */
#include "config.h"

#include "collector/base/clock.h"
#include "collector/sources/family.h"
#include "collector/sources/perf/hub.h"
#include "collector/sources/perf/repair.h"
#include "collector/sources/source.h"

#define IDLE_DRAIN_PERIOD (100 * NS_PER_MS)
/* After news, more is usually close behind: let it gather. */
#define NEWS_REST (2 * NS_PER_MS)
/* Seeding that takes longer goes on beside the recording. */
#define SEEDING_PATIENCE (100 * NS_PER_MS)

struct perf_source {
	struct source source;
	struct perf_rings rings;
	struct perf_events news, samplers;
	struct perf_seeding seeding;
	struct perf_decoder decoder;
	struct perf_host host;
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

	*attr = perf_news_attr();
	attr->disabled = attr->enable_on_exec = awaits_exec(perf->source.collection);
	perf->news.is_news = true;
}

static void describe_samplers(struct perf_source *perf)
{
	struct collection *collection = perf->source.collection;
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
	attr->sample_stack_user =
		perf->with_stacks ? perf_rings_stack_copy(&perf->rings, perf->interval) : 0;
	collection->traits.copies_stacks = attr->sample_stack_user;
	attr->exclude_kernel = collection->traits.hides_kernel;
	perf->decoder.has_chains = collection->settings.kernel_frames;
	if (perf->decoder.has_chains) {
		attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
		attr->exclude_callchain_user = 1;
		attr->sample_max_stack = perf->with_stacks ? 0 : 1;
	}
	attr->inherit = attr->context_switch = 1;
	attr->enable_on_exec = perf->is_sampling && awaits_exec(collection);
	attr->disabled = !perf->is_sampling || awaits_exec(collection);
}

static void read_rings(void *context)
{
	struct perf_source *perf = context;
	const struct perf_feed feed = { &perf->rings,
					{ perf_decode, perf_decode_overflow, &perf->decoder } };

	perf->decoder.may_repeat |= perf->seeding.seeded > 1;
	perf_hub_merge(perf->source.collection, &feed);
}

static void repair(struct perf_source *perf)
{
	perf_repair(perf->source.collection, read_rings, perf);
	if (perf->decoder.blind_until == UNTIL_FURTHER_NOTICE)
		perf->decoder.blind_until = clock_now();
}

static struct error *seed(struct perf_source *perf, bool with_news)
{
	const uint64_t deadline = clock_now() + SEEDING_PATIENCE;
	struct error *err;

	perf->seeding.news = with_news ? &perf->news : NULL;
	perf_seeding_begin(&perf->seeding);
	do
		err = perf_seeding_round(&perf->seeding);
	while (perf->seeding.is_active && clock_now() < deadline);
	return err;
}

static void go_on_seeding(struct perf_source *perf)
{
	AUTO(error_destroy) struct error *err = perf_seeding_round(&perf->seeding);

	if (err)
		collection_message(perf->source.collection, SEVERITY_WARNING,
				   "some threads may not be sampled: %s", err->message);
	if (!perf->seeding.is_active && perf->seeding.news)
		repair(perf);
}

/* With many threads seeding takes a while, and CPU time is counted only from its end. */
static struct error *seed_at_start(struct perf_source *perf)
{
	struct collection *collection = perf->source.collection;

	perf->decoder.deaf_until = UNTIL_FURTHER_NOTICE;
	struct error *err = seed(perf, true);
	if (err)
		return err;
	repair(perf);
	perf->decoder.deaf_until = clock_now();
	if (!collection->founder->has_ended)
		ledger_init(collection->founder, LEDGER_FROM_NOW);
	return NULL;
}

static void perf_destroy(struct perf_source *perf)
{
	perf->source.collection->perf_host = NULL;
	perf_events_close(&perf->samplers);
	perf_events_close(&perf->news);
	perf_seeding_end(&perf->seeding);
	perf_rings_deinit(&perf->rings);
	map_deinit(&perf->decoder.voices);
	free(perf);
}
DEFINE_AUTO(struct perf_source, perf_destroy)

static struct error *perf_start(struct collection *collection, struct source **ret)
{
	AUTO(perf_destroy) struct perf_source *perf = NEW(struct perf_source);

	perf->source = (struct source){ &perf_engine, collection, 0 };
	perf->seeding = (struct perf_seeding){
		.collection = collection,
		.rings = &perf->rings,
		.samplers = &perf->samplers,
		.drain = read_rings,
		.context = perf,
	};
	perf->decoder.collection = collection;
	perf->decoder.seeding = &perf->seeding;

	const bool *traces = collection->settings.traces;
	struct error *err =
		perf_rings_init(&perf->rings, traces[TRACE_FAULTS] || traces[TRACE_SYSCALLS] ||
						      traces[TRACE_COUNTERS]);
	if (err)
		return err;
	collection->traits.hides_kernel = !perf_may_sample_kernel(&perf->rings);
	describe_news(perf);
	describe_samplers(perf);
	if ((err = seed_at_start(perf)))
		return err;
	perf->host = (struct perf_host){ read_rings, perf, &perf->decoder };
	collection->perf_host = &perf->host;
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
	read_rings(perf);
	if (perf->seeding.is_active)
		go_on_seeding(perf);
	if (perf->decoder.blind_until == UNTIL_FURTHER_NOTICE)
		repair(perf);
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
	const bool lacks_news = perf->seeding.is_active && perf->seeding.news;

	perf_seeding_end(&perf->seeding);
	perf->lost_by_closed += perf_events_lost(&perf->samplers);
	perf_events_close(&perf->samplers);
	perf_drain(&perf->source);
	map_clear(&perf->decoder.voices);
	describe_samplers(perf);
	map_for_each (entry, &perf->source.collection->threads)
		ledger_forget(entry->pointer, clock_now());
	return seed(perf, lacks_news);
}

static struct error *perf_follow(struct source *source)
{
	struct perf_source *perf = perf_of(source);
	const struct collection *collection = source->collection;
	const bool wanted = collection_is_profiling(collection);

	if (perf->interval != collection->settings.interval ||
	    perf->with_stacks != (collection->settings.stack_depth > 1) ||
	    perf->decoder.has_chains != collection->settings.kernel_frames ||
	    (awaits_exec(collection) && wanted != perf->is_sampling))
		return replace_samplers(perf);
	if (wanted != perf->is_sampling)
		perf_events_enable(&perf->samplers, wanted);
	perf->is_sampling = wanted;
	return NULL;
}

static bool is_still_launcher(const struct collection *collection)
{
	AUTO_FREE char *ours = procfs_link(getpid(), "exe");
	AUTO_FREE char *theirs = procfs_link(collection->target.pid, "exe");

	return ours && theirs && !strcmp(ours, theirs);
}

static void perf_stop(struct source *source)
{
	struct perf_source *perf = perf_of(source);

	perf_seeding_end(&perf->seeding);
	perf_events_enable(&perf->samplers, false);
	perf_drain(source);
	/* Events that wait for an exec say nothing when that exec removes them. */
	if (awaits_exec(source->collection) && !is_still_launcher(source->collection))
		collection_message(
			source->collection, SEVERITY_WARNING,
			"nothing was recorded: the target ended before it began, or " PERF_DETACHED_TEXT);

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
	.traits.sees_switches = true,
};
