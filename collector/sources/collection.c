#include "config.h"

#include "collector/sources/collection.h"

#include "collector/base/clock.h"
#include "collector/base/file.h"
#include "collector/sources/data/backtrack.h"
#include "collector/sources/describe.h"
#include "collector/sources/during/during.h"
#include "collector/sources/family.h"
#include "collector/sources/kernel/names.h"
#include "collector/sources/source.h"
#include "collector/sources/trace/tracing.h"
#include "collector/writer/store.h"

struct store_names collection_names(const struct settings *settings)
{
	return (struct store_names){ settings->directory, settings->experiment, settings->group,
				     NULL };
}

static struct error *create_folder(struct collection *collection, const struct store_names *names)
{
	bool renumbered;
	struct error *err = store_create(names, false, &collection->name, &renumbered);

	if (err)
		return err;
	if (renumbered)
		reply_warn(collection->notices, "%s exists; recording to %s instead",
			   names->experiment, collection->name);
	collection->path = realpath(collection->name, NULL);
	if (!collection->path)
		return error_from_errno(errno, "cannot open %s", collection->name);
	if (collection->target.notes)
		return store_write_notes(collection->path, collection->target.notes);
	return NULL;
}

struct error *collection_create(const struct target *target, const struct settings *settings,
				struct reply *notices, struct collection **ret)
{
	const struct store_names names = collection_names(settings);
	struct collection *collection = NEW(struct collection);

	collection->target = *target;
	collection->notices = notices;
	settings_copy(&collection->settings, settings);
	collection->start = clock_now();
	collection->epoch = clock_read(CLOCK_REALTIME);
	collection->objects = object_cache_create();
	collection->unwinder = unwinder_create();

	struct error *err = create_folder(collection, &names);
	if (!err) {
		collection->archiver = archiver_create(collection->path);
		err = family_found(collection);
	}
	if (err)
		collection_discard(collection);
	else
		*ret = collection;
	return err;
}

void collection_discard(struct collection *collection)
{
	AUTO_FREE char *name = TAKE(collection->name);

	/* First, since the archiver may still be adding files. */
	collection_destroy(collection);
	if (name)
		store_discard(name);
}

void collection_close(struct collection *collection, const struct ending *ending)
{
	family_end(collection, ending);
	during_settle(collection);
}

static void forget_follow_pattern(struct collection *collection)
{
	if (collection->follow_pattern)
		regfree(collection->follow_pattern);
	free(TAKE(collection->follow_pattern));
}

static bool matches_whole(const regex_t *pattern, const char *text)
{
	regmatch_t match;

	return !regexec(pattern, text, 1, &match, 0) && match.rm_so == 0 && !text[match.rm_eo];
}

bool collection_follows(struct collection *collection, const char *lineage, const char *program)
{
	const char *follow = collection->settings.follow;

	if (!follow || follow[0] != '=')
		return !follow;
	if (!collection->follow_pattern) {
		collection->follow_pattern = NEW(regex_t);
		regcomp(collection->follow_pattern, follow + 1, REG_EXTENDED);
	}
	return matches_whole(collection->follow_pattern, lineage) ||
	       (program && matches_whole(collection->follow_pattern, path_base(program)));
}

void collection_destroy(struct collection *collection)
{
	if (!collection)
		return;
	family_destroy(collection);
	during_destroy(collection->during);
	if (collection->archiver)
		error_destroy(archiver_finish(collection->archiver));
	kernel_names_destroy(collection->kernel_names);
	backtracker_destroy(collection->backtracker);
	unwinder_destroy(collection->unwinder);
	object_cache_destroy(collection->objects);
	vector_for_each (kind, &collection->counter_kinds)
		free(*kind);
	vector_deinit(&collection->counter_kinds);
	settings_deinit(&collection->settings);
	buffer_deinit(&collection->environment);
	vector_deinit(&collection->active_threads);
	vector_deinit(&collection->deep.threads);
	vector_deinit(&collection->sources);
	forget_follow_pattern(collection);
	error_destroy(collection->failure);
	free(collection->name);
	free(collection->path);
	free(collection);
}

bool collection_is_profiling(const struct collection *collection)
{
	return collection->settings.profile && !collection->paused_at;
}

static void follow_profiling(struct collection *collection)
{
	map_for_each (entry, &collection->processes)
		ledger_set_counting(entry->pointer, collection_is_profiling(collection));
}

void collection_set_paused(struct collection *collection, bool paused)
{
	tracing_settle(collection->tracing, NULL);
	collection->paused_at = paused ? clock_now() : 0;
	follow_profiling(collection);
}

static void check_limit(struct collection *collection)
{
	const uint64_t limit = collection->settings.limit_bytes;
	const bool is_full = limit && collection->size >= limit;

	if (is_full && !collection->is_full)
		collection_message(
			collection, SEVERITY_WARNING,
			"%s reached its size limit after %.1f s; later events are dropped",
			collection->name,
			seconds_from_ns(collection_time(collection, clock_now())));
	collection->is_full = is_full;
}

void collection_configure(struct collection *collection, const struct settings *settings)
{
	settings_copy(&collection->settings, settings);
	forget_follow_pattern(collection);
	follow_profiling(collection);
	family_for_each_open(collection, describe_settings);
	check_limit(collection);
}

void collection_take_point(struct collection *collection, enum point_cause cause, const char *label)
{
	vector_for_each (source, &collection->sources)
		if ((*source)->ops->point_due)
			(*source)->ops->point_due(*source);

	const uint64_t now = clock_now();
	collection->samples_at_last_point = collection->quality[QUALITY_SAMPLES];
	if (collection->founder->has_ended)
		usage_take_point(collection->founder, now, cause, label);
	map_for_each (entry, &collection->processes)
		usage_take_point(entry->pointer, now, cause, label);
}

void collection_flush(struct collection *collection)
{
	tracing_settle(collection->tracing, NULL);
	family_for_each_open(collection, process_flush);
	check_limit(collection);
}

void collection_message(struct collection *collection, enum severity severity, const char *format,
			...)
{
	struct record record = { .type = RECORD_MESSAGE };
	va_list args;

	va_start(args, format);
	AUTO_FREE char *text = xvasprintf(format, args);
	va_end(args);
	record_number(&record, MESSAGE_TIME, collection_time(collection, clock_now()));
	record_number(&record, MESSAGE_SEVERITY, severity);
	record_text(&record, MESSAGE_TEXT, text);
	process_add_record(collection->founder, &record);
	if (severity != SEVERITY_NOTE)
		reply_warn(collection->notices, "%s", text);
}

void collection_fail(struct collection *collection, struct error *err)
{
	if (collection->failure)
		error_destroy(err);
	else
		collection->failure = err;
}
