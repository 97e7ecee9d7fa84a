#include "config.h"

#include "collector/agent/recorder.h"

#include "collector/agent/late_archive.h"
#include "collector/agent/sources.h"
#include "collector/agent/summary.h"
#include "collector/base/clock.h"
#include "collector/base/text.h"
#include "collector/sources/during/during.h"
#include "collector/sources/family.h"
#include "collector/sources/generated/lookout.h"
#include "collector/sources/java/jvm.h"
#include "collector/writer/store.h"

/* Under a second, so that a kill at any moment costs less than one. */
#define FLUSH_PERIOD (900 * NS_PER_MS)
#define FINDER_PERIOD (10 * NS_PER_MS)
/* Less than a controller waits for its reply. */
#define FINDER_PATIENCE (10 * NS_PER_SECOND)
#define NEVER UINT64_MAX

struct recorder {
	struct collection *collection;
	uint64_t next_flush, next_point;
	bool waits_for_start; /* paused by `duration`, not by a command */
};

static void drain(struct recorder *recorder)
{
	lookout_round(recorder->collection);
	sources_drain(recorder->collection);
	during_serve(recorder->collection);
}

bool recorder_await_judgement(struct recorder *recorder)
{
	const uint64_t deadline = clock_now() + FINDER_PATIENCE;

	while (during_is_busy(recorder->collection) && clock_now() < deadline) {
		finder_doze();
		drain(recorder);
	}
	return !during_is_busy(recorder->collection);
}

/* *@ret is NULL if @function is. A process that is under way shows whether the name is right. */
static struct error *find_function(struct recorder *recorder, const char *function,
				   struct finder **ret)
{
	struct collection *collection = recorder->collection;
	const uint64_t deadline = clock_now() + FINDER_PATIENCE;
	AUTO(finder_destroy) struct finder *finder = NULL;
	struct error *err = function ? finder_create(function, &finder) : NULL;

	if (!finder)
		return err;
	map_for_each (entry, &collection->processes)
		finder_ask_all(finder, ((struct process *)entry->pointer)->space);
	while (finder_poll(finder), finder_is_busy(finder) && clock_now() < deadline) {
		finder_doze();
		drain(recorder);
	}
	if (!collection->founder->awaits_exec && (err = finder_judge(finder, collection->notices)))
		return err;
	*ret = TAKE(finder);
	return NULL;
}

/* What has happened so far is judged by the function that was in force then. */
static void aim_at(struct recorder *recorder, struct finder *finder)
{
	recorder_flush(recorder);
	recorder_await_judgement(recorder);
	during_settle(recorder->collection);
	during_warn_if_unmatched(recorder->collection);
	during_aim(recorder->collection, finder);
}

static void schedule_point(struct recorder *recorder, uint64_t after)
{
	const struct settings *settings = &recorder->collection->settings;

	recorder->next_point = settings->periodic_samples ? after + settings->sample_period : NEVER;
}

struct error *recorder_open(const struct target *target, const struct settings *settings,
			    struct reply *notices, struct recorder **ret)
{
	const struct store_names names = collection_names(settings);
	AUTO(finder_destroy) struct finder *finder = NULL;
	struct collection *collection;
	struct error *err = settings->during ? finder_create(settings->during, &finder) : NULL;

	if (err || (err = collection_create(target, settings, notices, &collection)))
		return err;
	if (finder)
		during_aim(collection, TAKE(finder));

	struct recorder *recorder = NEW(struct recorder);
	recorder->collection = collection;
	recorder->waits_for_start = settings->start_after > 0;
	collection_set_paused(collection, recorder->waits_for_start);
	schedule_point(recorder, collection->start);
	if (!(err = jvm_prepare_environment(collection)) && !(err = sources_start(collection))) {
		usage_take_point(collection->founder, collection->start, CAUSE_START, NULL);
		recorder_flush(recorder);
		err = collection->failure ? TAKE(collection->failure)
					  : store_join_group(&names, collection->path);
	}
	if (err)
		recorder_discard(recorder);
	else
		*ret = recorder;
	return err;
}

void recorder_discard(struct recorder *recorder)
{
	sources_stop(recorder->collection);
	collection_discard(recorder->collection);
	free(recorder);
}

struct error *recorder_close(struct recorder *recorder, const struct ending *ending,
			     struct reply *summary)
{
	struct collection *collection = recorder->collection;

	sources_stop(recorder->collection);
	collection_close(collection, ending);

	struct error *err = error_wrap(TAKE(collection->failure),
				       "recording ended early, and %s keeps what was written",
				       collection->name);
	if (!err) {
		summary_of_closed(collection, summary);
		late_archive(collection, summary);
	}
	collection_destroy(collection);
	free(recorder);
	return err;
}

struct collection *recorder_collection(const struct recorder *recorder)
{
	return recorder->collection;
}

static uint64_t start_time(const struct recorder *recorder)
{
	const struct collection *collection = recorder->collection;

	return recorder->waits_for_start ? collection->start + collection->settings.start_after
					 : NEVER;
}

static uint64_t close_time(const struct recorder *recorder)
{
	const struct collection *collection = recorder->collection;

	return collection->settings.close_after
		       ? collection->start + collection->settings.close_after
		       : NEVER;
}

uint64_t recorder_watch(struct recorder *recorder, poll_list *list)
{
	uint64_t deadline = MIN(recorder->next_flush, recorder->next_point);

	deadline = MIN(deadline, MIN(start_time(recorder), close_time(recorder)));
	deadline = MIN(deadline, lookout_deadline(recorder->collection));
	if (during_is_busy(recorder->collection))
		deadline = MIN(deadline, clock_now() + FINDER_PERIOD);
	const uint64_t due = sources_watch(recorder->collection, list);
	return MIN(deadline, due);
}

/* Under a debugger, no samples pile up while the user thinks, or has paused. */
static bool wants_periodic_point(const struct collection *collection)
{
	struct task_stat stat;

	if (!collection->target.has_debugger)
		return true;
	return !collection->paused_at &&
	       (collection->quality[QUALITY_SAMPLES] != collection->samples_at_last_point ||
		(procfs_stat(collection->target.pid, 0, &stat) && stat.state != 't'));
}

const char *recorder_service(struct recorder *recorder)
{
	struct collection *collection = recorder->collection;
	const uint64_t now = clock_now();

	drain(recorder);
	if (now >= close_time(recorder))
		return "the duration was reached";
	if (now >= start_time(recorder))
		collection_fail(collection, recorder_set_paused(recorder, false));
	if (now >= recorder->next_point) {
		if (wants_periodic_point(collection))
			collection_take_point(collection, CAUSE_PERIODIC, NULL);
		while (recorder->next_point <= now)
			schedule_point(recorder, recorder->next_point);
	}
	/* Not before draining: an exec replaces the process. */
	struct process *target = map_get(&collection->processes, (uint64_t)collection->target.pid);
	if (target)
		usage_refresh(target, false);
	if (now >= recorder->next_flush)
		recorder_flush(recorder);
	return collection->failure ? "the experiment could not be written" : NULL;
}

void recorder_flush(struct recorder *recorder)
{
	drain(recorder);
	collection_flush(recorder->collection);
	recorder->next_flush = clock_now() + FLUSH_PERIOD;
}

struct error *recorder_set_paused(struct recorder *recorder, bool paused)
{
	recorder->waits_for_start = false;
	if (paused)
		recorder_take_point(recorder, CAUSE_PAUSE, NULL);
	else
		drain(recorder);
	collection_set_paused(recorder->collection, paused);

	struct error *err = sources_follow(recorder->collection);
	if (!paused)
		recorder_take_point(recorder, CAUSE_RESUME, NULL);
	return err;
}

struct error *recorder_configure(struct recorder *recorder, const struct settings *settings)
{
	struct collection *collection = recorder->collection;
	AUTO_DEINIT(settings_deinit) struct settings before = { 0 };
	AUTO(finder_destroy) struct finder *finder = NULL;
	struct error *err = NULL;

	settings_copy(&before, &collection->settings);
	if (!text_equal(settings->during ?: "", before.during ?: "")) {
		if ((err = find_function(recorder, settings->during, &finder)))
			return err;
		aim_at(recorder, TAKE(finder));
	}
	drain(recorder);
	collection_configure(collection, settings);
	if ((err = sources_follow(recorder->collection))) {
		collection_configure(collection, &before);
		collection_fail(collection, sources_follow(recorder->collection));
		return err;
	}
	if (settings->periodic_samples != before.periodic_samples ||
	    settings->sample_period != before.sample_period)
		schedule_point(recorder, clock_now());
	if (settings->start_after != before.start_after && !collection->paused_at &&
	    collection->start + settings->start_after > clock_now()) {
		err = recorder_set_paused(recorder, true);
		recorder->waits_for_start = true;
	}
	return err;
}

void recorder_take_point(struct recorder *recorder, enum point_cause cause, const char *label)
{
	drain(recorder);
	collection_take_point(recorder->collection, cause, label);
}
