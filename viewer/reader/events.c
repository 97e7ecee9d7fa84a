#include "config.h"

#include "viewer/reader/events.h"

#include "viewer/reader/data_file.h"
#include "viewer/reader/foreign.h"
#include "viewer/reader/progress.h"
#include "viewer/reader/stacks.h"

enum event_column {
	EVENT_TIME,
	EVENT_THREAD,
	EVENT_CPU,
	EVENT_STACK,
	EVENT_FIRST_FIELD,
};

enum totals_column {
	TOTALS_STACK,
	TOTALS_CLASS,
	TOTALS_COUNT,
	TOTALS_FIRST_SUM,
};

struct event_reader {
	struct experiment *experiment;
	struct data_file file;
	struct columns columns;
	event_receiver *receive;
	void *context;
};

static uint64_t *undo_differences(const struct columns *columns, size_t index)
{
	uint64_t *values = columns_at(columns, index), sum = 0;

	for (size_t row = 0; row < columns->rows; row++)
		values[row] = sum += zigzag_decode(values[row]);
	return values;
}

/* The decoders return the column of stack ids, or NULL. */
static uint64_t *decode_events(struct columns *columns, struct cursor payload,
			       struct event_batch *batch)
{
	const struct kind *kind = batch->kind;

	if (!columns_decode(columns, payload, EVENT_FIRST_FIELD + kind->fields.count, batch->rows))
		return NULL;
	batch->times = undo_differences(columns, EVENT_TIME);
	batch->threads = columns_at(columns, EVENT_THREAD);
	batch->cpus = columns_at(columns, EVENT_CPU);
	for (size_t i = 0; i < kind->fields.count; i++) {
		const unsigned flags = kind->fields.items[i].flags;

		if (flags & FIELD_DELTA)
			undo_differences(columns, EVENT_FIRST_FIELD + i);
		batch->fields[i] = columns_at(columns, EVENT_FIRST_FIELD + i);
		if (flags & FIELD_CLASS)
			batch->classes = batch->fields[i];
	}
	return columns_at(columns, EVENT_STACK);
}

static uint64_t *decode_totals(struct columns *columns, struct cursor payload,
			       struct event_batch *batch)
{
	const struct kind *kind = batch->kind;
	size_t count = TOTALS_FIRST_SUM, next = TOTALS_FIRST_SUM;

	vector_for_each (field, &kind->fields)
		count += !!(field->flags & FIELD_SUMMED);
	if (!columns_decode(columns, payload, count, batch->rows))
		return NULL;
	batch->counts = columns_at(columns, TOTALS_COUNT);
	for (size_t i = 0; i < kind->fields.count; i++) {
		if (kind->fields.items[i].flags & FIELD_SUMMED)
			batch->fields[i] = columns_at(columns, next++);
		if (kind->fields.items[i].flags & FIELD_CLASS)
			batch->classes = columns_at(columns, TOTALS_CLASS);
	}
	return undo_differences(columns, TOTALS_STACK);
}

static bool has_sound_classes(const struct event_batch *batch)
{
	for (size_t row = 0; batch->classes && row < batch->rows; row++)
		if (batch->classes[row] >= FIELD_MAX_CLASSES)
			return false;
	return true;
}

static bool deliver(struct event_reader *reader, const struct chunk *chunk)
{
	struct event_batch batch = {
		.kind = experiment_kind(reader->experiment, chunk->header.kind),
		.rows = chunk->header.count,
	};
	struct cursor payload;
	uint64_t *stacks = NULL;

	if (data_file_load(&reader->file, chunk) &&
	    data_file_unpack(&reader->file, &chunk->header, &payload))
		stacks = chunk->header.type == CHUNK_TOTALS
				 ? decode_totals(&reader->columns, payload, &batch)
				 : decode_events(&reader->columns, payload, &batch);
	if (!stacks || !has_sound_classes(&batch)) {
		experiment_malformed(reader->experiment, chunk);
		return false;
	}
	stacks_to_indexes(reader->experiment, stacks, batch.rows);
	batch.stacks = stacks;
	reader->receive(reader->context, &batch);
	return true;
}

static bool step(const struct event_reader *reader, const struct chunk *chunk, bool is_backwards)
{
	const size_t count = reader->experiment->event_chunks.count;
	const size_t index = chunk - reader->experiment->event_chunks.items;

	return progress_step("Reading events", is_backwards ? count - 1 - index : index, count);
}

/* Backwards, so that totals are known to be sound before their events are skipped. */
static void read_summed(struct event_reader *reader)
{
	AUTO_DEINIT(map_deinit) struct map covered_from = { 0 }; /* by kind */

	for (size_t i = reader->experiment->event_chunks.count; i-- > 0;) {
		const struct chunk *chunk = &reader->experiment->event_chunks.items[i];
		const struct chunk_header *header = &chunk->header;
		const struct map_entry *covered = map_find(&covered_from, header->kind);

		if (!step(reader, chunk, true))
			return;
		if (covered && header->sequence >= covered->value)
			continue;
		if (deliver(reader, chunk) && header->type == CHUNK_TOTALS)
			map_insert(&covered_from, header->kind)->value = header->first;
	}
}

static void read_each(struct event_reader *reader)
{
	vector_for_each (chunk, &reader->experiment->event_chunks)
		if (chunk->header.type == CHUNK_EVENTS && step(reader, chunk, false))
			deliver(reader, chunk);
}

struct error *events_read(struct experiment *experiment, enum event_detail detail,
			  event_receiver *receive, void *context)
{
	if (experiment->folded_values) {
		foreign_deliver(experiment, receive, context);
		return NULL;
	}
	struct event_reader reader = { experiment, .receive = receive, .context = context };
	/* Opened anew each time: there may be more experiments than descriptors. */
	struct error *err = data_file_open(&reader.file, experiment->data_path);

	if (!err)
		(detail == EVENTS_SUMMED ? read_summed : read_each)(&reader);
	data_file_close(&reader.file);
	columns_deinit(&reader.columns);
	progress_clear();
	return !err && progress_is_cancelled() ? error_new("cancelled") : err;
}
