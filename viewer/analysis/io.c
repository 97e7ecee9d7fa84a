#include "config.h"

#include "viewer/analysis/io.h"

#include "collector/base/text.h"
#include "viewer/analysis/scan.h"

struct reading {
	struct io_report *report;
	enum io_grouping grouping;
	size_t experiment;
	struct map indexes; /* of the entries, from 1, by hash */

	/* Calls come in runs on one file. */
	uint64_t last_key[2];
	size_t last_index;
};

static bool is_same(const struct io_entry *a, const struct io_entry *b)
{
	return a->experiment == b->experiment && a->descriptor == b->descriptor &&
	       a->node == b->node && (a->file == b->file || text_equal(a->file, b->file));
}

static size_t index_of(struct reading *reading, const struct io_entry *wanted)
{
	const uint64_t parts[] = { wanted->file ? hash_bytes(wanted->file, strlen(wanted->file))
						: 0,
				   wanted->experiment, (uint64_t)wanted->descriptor, wanted->node };
	struct io_report *report = reading->report;

	for (uint64_t key = hash_bytes(parts, sizeof(parts));; key = hash_next(key)) {
		struct map_entry *known = map_insert(&reading->indexes, key);

		if (!known->value) {
			vector_push(&report->entries, *wanted);
			known->value = report->entries.count;
		}
		if (is_same(&report->entries.items[known->value - 1], wanted))
			return known->value;
	}
}

static struct io_entry *entry_of(struct reading *reading, const struct event_batch *batch,
				 size_t row)
{
	const bool by_stack = reading->grouping == IO_BY_STACK;
	const bool by_descriptor = reading->grouping == IO_BY_DESCRIPTOR;
	const uint64_t key = (by_stack ? batch->stacks : batch->fields[IO_FIELD_FILE])[row];
	const uint64_t descriptor = by_descriptor ? batch->fields[IO_FIELD_DESCRIPTOR][row] : 0;

	if (!reading->last_index || key != reading->last_key[0] ||
	    descriptor != reading->last_key[1]) {
		const struct map *names = &batch->kind->fields.items[IO_FIELD_FILE].value_texts;
		struct io_entry wanted = { .experiment = by_descriptor ? reading->experiment : 0,
					   .descriptor = (int64_t)descriptor };

		if (by_stack)
			wanted.node = placer_node(reading->report->placer, reading->experiment,
						  (uint32_t)key);
		else
			wanted.file = map_get(names, key) ?: "<Unknown>";
		reading->last_index = index_of(reading, &wanted);
		reading->last_key[0] = key;
		reading->last_key[1] = descriptor;
	}
	return &reading->report->entries.items[reading->last_index - 1];
}

static void add_call(struct io_entry *entry, enum io_class class, const struct io_sums *call)
{
	struct io_sums *sums = &entry->sums[class];

	if (call->calls)
		sums->smallest = sums->calls ? MIN(sums->smallest, call->bytes) : call->bytes;
	sums->largest = MAX(sums->largest, call->bytes);
	sums->longest = MAX(sums->longest, call->time);
	sums->time += call->time;
	sums->bytes += call->bytes;
	sums->calls += call->calls;
	entry->time += call->time;
}

static enum io_class class_of(uint64_t type)
{
	if (type >= IO_FAILED)
		return IO_ERRORS;
	return type == IO_READ ? IO_READS : type == IO_WRITE ? IO_WRITES : IO_OTHERS;
}

static void take_batch(void *context, const struct event_batch *batch)
{
	struct io_report *report = ((struct reading *)context)->report;
	const size_t rows = kind_is(batch->kind, &io_kind) ? batch->rows : 0;

	for (size_t row = 0; row < rows; row++) {
		const enum io_class class = class_of(batch->fields[IO_FIELD_TYPE][row]);
		const struct io_sums call = { batch->fields[IO_FIELD_DURATION][row],
					      batch->fields[IO_FIELD_BYTES][row],
					      .calls = batch->counts ? batch->counts[row] : 1 };

		add_call(entry_of(context, batch, row), class, &call);
		add_call(&report->total, class, &call);
		if (class < IO_OTHERS)
			report->sizes[class][call.bytes ? 64 - __builtin_clzll(call.bytes) : 0] +=
				call.calls;
		if (class == IO_ERRORS)
			report->errors[MIN(batch->fields[IO_FIELD_ERROR][row], IO_MAX_ERRNO)] +=
				call.calls;
	}
}

static int compare_entries(const void *left, const void *right)
{
	const struct io_entry *a = left, *b = right;
	const int order = COMPARE(b->time, a->time) ?: COMPARE(a->experiment, b->experiment) ?: COMPARE(a->descriptor, b->descriptor);

	return order ?: a->file ? strcmp(a->file, b->file) : COMPARE(a->node, b->node);
}

struct error *io_report_read(const struct session *session, enum io_grouping grouping,
			     struct io_report *ret)
{
	struct reading reading = { .report = ret, .grouping = grouping };
	struct error *err = NULL;

	*ret = (struct io_report){ .placer = placer_create(session) };
	for (size_t i = 0; !err && i < session->experiments.count; i++) {
		reading.experiment = i;
		reading.last_index = 0;
		if (experiment_kind_like(session->experiments.items[i], &io_kind))
			err = scan_events(session, i, EVENTS_EACH, take_batch, &reading);
	}
	map_deinit(&reading.indexes);
	vector_sort(&ret->entries, compare_entries);
	return err;
}

void io_report_deinit(struct io_report *report)
{
	vector_deinit(&report->entries);
	if (report->placer)
		placer_destroy(TAKE(report->placer));
}
