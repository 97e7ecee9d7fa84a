/* The signal engine: the runtime in the target samples each thread from a timer's signal. */
#include "config.h"

#include "collector/sources/signal/engine.h"

#include <inttypes.h>

#include "collector/base/clock.h"
#include "collector/sources/family.h"

#define DRAIN_PERIOD (25 * NS_PER_MS)
#define ENDING_PERIOD_PER_THREAD (10 * NS_PER_US)
#define CENSUS_PERIOD_PER_THREAD (400 * NS_PER_US)
#define CENSUS_PERIOD (100 * NS_PER_MS)
#define AUDIT_PERIOD (500 * NS_PER_MS)

static struct signal_source *engine_of(struct source *source)
{
	return (struct signal_source *)source;
}

struct peer *peer_of(struct signal_source *engine, pid_t pid)
{
	struct map_entry *entry = map_insert(&engine->peers, (uint64_t)pid);

	if (!entry->pointer)
		entry->pointer = NEW(struct peer);
	return entry->pointer;
}

static void engine_destroy(struct signal_source *engine)
{
	link_release(engine->link);
	map_for_each (entry, &engine->peers)
		free(entry->pointer);
	map_deinit(&engine->peers);
	map_deinit(&engine->ended);
	map_deinit(&engine->armed);
	map_deinit(&engine->unarmed);
	map_deinit(&engine->missing);
	free(engine);
}
DEFINE_AUTO(struct signal_source, engine_destroy)

static struct error *signal_follow(struct source *source)
{
	struct signal_source *engine = engine_of(source);
	const struct collection *collection = source->collection;
	struct ring_control *control = &engine->inbox->control;

	control->state = collection_is_profiling(collection) ? RING_RECORDING : RING_PAUSED;
	control->interval = collection->settings.interval;
	control->stack_limit = collection->settings.stack_depth > 1 ? RING_MAX_STACK : 0;
	inbox_publish(engine->inbox);
	map_for_each (entry, &engine->peers)
		((struct peer *)entry->pointer)->clock_base = 0;
	return NULL;
}

static struct error *join_running(struct signal_source *engine)
{
	struct collection *collection = engine->source.collection;

	family_find_threads(collection->founder);
	census_count_threads(engine);

	struct error *err = link_reach(engine->link, collection->founder, 0);
	if (err)
		return err;
	/* What loading the runtime costs is not the program's. */
	if (collection->founder->ledger.is_counting)
		ledger_init(collection->founder, LEDGER_FROM_NOW);
	return NULL;
}

static struct error *signal_start(struct collection *collection, struct source **ret)
{
	AUTO(engine_destroy) struct signal_source *engine = NEW(struct signal_source);
	struct timespec tick = { 0 };
	struct error *err;

	engine->source = (struct source){ .ops = &signal_engine, .collection = collection };
	if ((err = link_acquire(collection, &engine->link)))
		return err;
	engine->inbox = &engine->link->inbox;
	engine->inbox->control.samples = true;
	if ((err = signal_follow(&engine->source)) ||
	    (!collection->founder->awaits_exec && (err = join_running(engine))))
		return err;
	/* The kernel looks at CPU timers once in each of its own ticks. */
	clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
	collection->traits.shortest_interval = (uint64_t)tick.tv_nsec;
	*ret = &TAKE(engine)->source;
	return NULL;
}

static void count_losses(struct signal_source *engine)
{
	struct collection *collection = engine->source.collection;

	if (engine->inbox->lost)
		map_for_each (entry, &engine->peers)
			((struct peer *)entry->pointer)->is_stale = true;
	process_count(collection->founder, QUALITY_LOST, engine->inbox->lost);
	engine->inbox->lost = 0;
	if (engine->inbox->was_damaged && !engine->said_damaged)
		collection_message(collection, SEVERITY_WARNING,
				   "the program wrote over the memory that it shares with Dwell; "
				   "samples were lost");
	engine->said_damaged = engine->inbox->was_damaged;
}

/* A record from after @now may have overtaken one that it depends on, and waits. */
static size_t decode_until(struct signal_source *engine, uint64_t now)
{
	struct inbox *inbox = engine->inbox;
	size_t done = 0;

	inbox_gather(inbox, 0);
	while (done < inbox->records.count && inbox->records.items[done]->time <= now)
		news_decode(engine, done++);
	inbox_drop_first(inbox, done);
	count_losses(engine);
	return done;
}

static void signal_drain(struct source *source)
{
	struct signal_source *engine = engine_of(source);
	const bool takes_census = clock_now() >= engine->next_census;
	pid_list dead = { 0 };

	inbox_publish(engine->inbox);
	census_list_dead(engine, takes_census, &dead);

	const uint64_t now = clock_now();
	const size_t decoded = decode_until(engine, now);
	/* These two visit every thread, so they come less often where there are many. */
	const size_t threads = source->collection->threads.count;
	if (now >= engine->next_ending) {
		census_end_threads(engine, now);
		engine->next_ending = now + threads * ENDING_PERIOD_PER_THREAD;
	}
	census_bury(engine, &dead);
	vector_deinit(&dead);
	if (takes_census) {
		census_count_threads(engine);
		inbox_free_lanes(engine->inbox);
		engine->next_census = now + MAX(CENSUS_PERIOD, threads * CENSUS_PERIOD_PER_THREAD);
	}
	if (now >= engine->next_audit) {
		census_audit(engine);
		engine->next_audit = now + AUDIT_PERIOD;
	}
	source->deadline = decoded ? now + DRAIN_PERIOD : engine->next_census;
}

static void note_rate(struct collection *collection)
{
	const uint64_t *quality = collection->quality;

	if (quality[QUALITY_SAMPLED_CPU])
		collection_message(collection, SEVERITY_NOTE,
				   "CPU timers delivered %.0f samples per second of CPU time; "
				   "each is weighed by the time that it stands for",
				   (double)quality[QUALITY_SAMPLES] /
					   seconds_from_ns(quality[QUALITY_SAMPLED_CPU]));
}

static void note_missed_threads(const struct signal_source *engine)
{
	struct collection *collection = engine->source.collection;

	if (engine->missed_time >
	    MAX(TOLERATED_SHORTFALL, collection->quality[QUALITY_SAMPLED_CPU] / 20))
		collection_message(
			collection, SEVERITY_WARNING,
			"%" PRIu64
			" threads ended without a sample, as when no kernel tick finds them running; "
			"their %.3f s are <Unattributed>, but the perf engine can sample them",
			engine->missed_threads, seconds_from_ns(engine->missed_time));
}

static void signal_stop(struct source *source)
{
	struct signal_source *engine = engine_of(source);
	const struct process *founder = source->collection->founder;

	engine->next_census = engine->next_audit = 0;
	signal_drain(source);
	note_rate(source->collection);
	note_missed_threads(engine);
	if (founder->awaits_exec && !source->collection->target.has_debugger)
		collection_message(source->collection, SEVERITY_WARNING,
				   "Dwell's runtime never started in the program, "
				   "so nothing was recorded");
	engine_destroy(engine);
}

const struct source_ops signal_engine = {
	.name = "signal",
	.start = signal_start,
	.stop = signal_stop,
	.drain = signal_drain,
	.follow = signal_follow,
	.traits.reports_late = true,
};
