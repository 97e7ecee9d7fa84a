#include "config.h"

#include "viewer/analysis/buckets.h"

#include "collector/base/text.h"
#include "collector/format/kind_sync.h"
#include "viewer/analysis/filter/machine.h"
#include "viewer/analysis/scan.h"

struct sorter {
	enum unit unit;
	histogram_list *list;
	struct map begun; /* by thread: the parts so far of a wait that goes on */
};

char *bucket_name(enum unit unit, unsigned bucket)
{
	static const char *const sizes[BUCKET_COUNT] = {
		"0",	  "16 B",    "64 B",   "256 B",	 "1 KiB",   "4 KiB",  "16 KiB",
		"64 KiB", "256 KiB", "1 MiB",  "4 MiB",	 "16 MiB",  "64 MiB", "256 MiB",
		"1 GiB",  "4 GiB",   "16 GiB", "64 GiB", "256 GiB",
	};
	static const char *const times[BUCKET_COUNT] = {
		"100 ns", "1 us", "10 us", "100 us", "1 ms",   "10 ms",
		"100 ms", "1 s",  "10 s",  "100 s",  "1000 s",
	};
	const char *const *bounds = unit == UNIT_BYTES ? sizes : times;

	if (!bucket)
		return unit == UNIT_BYTES ? xstrdup("0 bytes") : xasprintf("n <= %s", bounds[0]);
	if (!bounds[bucket])
		return xasprintf("%s < n", bounds[bucket - 1]);
	return xasprintf("%s < n <= %s", bounds[bucket - 1], bounds[bucket]);
}

/* The kind's field for @unit, or -1. A clock event's time is a sample's weight, no duration. */
static int field_of(const struct kind *kind, enum unit unit)
{
	if (text_equal(kind->name, clock_kind.name) || text_starts_with(kind->name, "imported"))
		return -1;
	if (unit != UNIT_BYTES)
		return kind_find_field(kind, "EVT_TIME");
	vector_for_each (field, &kind->fields)
		if (field->unit == UNIT_BYTES && field->flags & FIELD_SUMMED)
			return (int)(field - kind->fields.items);
	return -1;
}

static struct histogram *histogram_for(histogram_list *list, const struct stored_metric *metric)
{
	vector_for_each (histogram, list)
		if (text_equal(histogram->name, metric->name))
			return histogram;
	vector_push(list, (struct histogram){ .name = metric->name, .title = metric->title });
	return &vector_last(list);
}

static const uint64_t *column_of(const struct event_batch *batch, enum unit unit)
{
	const int field = field_of(batch->kind, unit);

	return field < 0 ? NULL : batch->fields[field];
}

static void bucket_add(struct bucket *sum, struct bucket more)
{
	sum->events += more.events;
	sum->bytes += more.bytes;
	sum->time += more.time;
}

/* A long wait is stored in parts, and is one event. False unless this is its last part. */
static bool join_parts(struct map *begun, const struct event_batch *batch, size_t row,
		       uint64_t *time)
{
	const uint64_t thread = (uint32_t)batch->threads[row];
	const struct map_entry *earlier = map_find(begun, thread);

	if (batch->fields[SYNC_FIELD_RESULT][row] == SYNC_WAITING) {
		map_insert(begun, thread)->value += *time;
		return false;
	}
	if (earlier) {
		*time += earlier->value;
		map_remove(begun, thread);
	}
	return true;
}

static void add_unended_waits(struct sorter *sorter, struct histogram *histogram)
{
	map_for_each (wait, &sorter->begun) {
		const struct bucket event = { .events = 1, .time = wait->value };

		bucket_add(&histogram->total, event);
		bucket_add(&histogram->buckets[bucket_of_time(event.time)], event);
	}
	map_deinit(&sorter->begun);
}

static void add_rows(struct sorter *sorter, const struct stored_metric *metric,
		     const struct event_batch *batch)
{
	struct histogram *histogram = histogram_for(sorter->list, metric);
	const uint64_t *sizes = column_of(batch, UNIT_BYTES);
	const uint64_t *times = column_of(batch, UNIT_NANOSECONDS);
	const bool has_parts =
		metric == batch->kind->metrics.items && kind_is(batch->kind, &sync_kind);

	histogram->has_bytes |= sizes != NULL;
	histogram->has_time |= times != NULL;
	for (size_t row = 0; row < batch->rows; row++) {
		struct bucket event = { 1, sizes ? sizes[row] : 0, times ? times[row] : 0 };

		if (!(metric->classes >> (batch->classes ? batch->classes[row] : 0) & 1) ||
		    (has_parts && !join_parts(&sorter->begun, batch, row, &event.time)))
			continue;
		bucket_add(&histogram->total, event);
		bucket_add(&histogram->buckets[sorter->unit == UNIT_BYTES
						       ? bucket_of_bytes(event.bytes)
						       : bucket_of_time(event.time)],
			   event);
	}
}

static void add_batch(void *context, const struct event_batch *batch)
{
	struct sorter *sorter = context;
	const int field = field_of(batch->kind, sorter->unit);

	vector_for_each (metric, &batch->kind->metrics)
		if (field >= 0 && metric->field == field)
			add_rows(sorter, metric, batch);
}

struct error *histograms_build(const struct session *session, enum unit unit, histogram_list *ret)
{
	struct sorter sorter = { .unit = unit, .list = ret };
	struct error *err = NULL;

	for (size_t i = 0; !err && i < session->experiments.count; i++) {
		vector_for_each (kind, &session->experiments.items[i]->kinds) {
			const int field = field_of(kind, unit);

			if (err || field < 0)
				continue;
			vector_for_each (metric, &kind->metrics)
				if (metric->field == field)
					histogram_for(ret, metric);
			err = scan_whole_events(session, i, kind, add_batch, &sorter);
			if (sorter.begun.entries)
				add_unended_waits(&sorter, histogram_for(ret, kind->metrics.items));
		}
	}
	return err;
}
