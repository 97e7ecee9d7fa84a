#include "config.h"

#include "viewer/reader/batch.h"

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

static uint64_t *undo_differences(const struct columns *columns, size_t index)
{
	uint64_t *values = columns_at(columns, index), sum = 0;

	for (size_t row = 0; row < columns->rows; row++)
		values[row] = sum += zigzag_decode(values[row]);
	return values;
}

static bool is_needed(const struct kind *kind, size_t column, unsigned needs)
{
	switch (column) {
	case EVENT_TIME:
		return needs & NEEDS_TIMES;
	case EVENT_THREAD:
		return needs & NEEDS_THREADS;
	case EVENT_CPU:
		return needs & NEEDS_CPUS;
	case EVENT_STACK:
		return true;
	default:
		return needs & NEEDS_FIELDS ||
		       kind->fields.items[column - EVENT_FIRST_FIELD].flags &
			       (FIELD_SUMMED | FIELD_CLASS);
	}
}

/* The decoders return the column of stack ids, or NULL. */
static uint64_t *decode_events(struct columns *columns, struct cursor payload,
			       struct event_batch *batch, unsigned needs)
{
	const struct kind *kind = batch->kind;
	const size_t count = EVENT_FIRST_FIELD + kind->fields.count;
	bool skips[EVENT_FIRST_FIELD + KIND_MAX_FIELDS] = { false };

	for (size_t i = 0; i < count; i++)
		skips[i] = !is_needed(kind, i, needs);
	if (!columns_decode_some(columns, payload, count, batch->rows, skips))
		return NULL;
	batch->times = skips[EVENT_TIME] ? NULL : undo_differences(columns, EVENT_TIME);
	batch->threads = skips[EVENT_THREAD] ? NULL : columns_at(columns, EVENT_THREAD);
	batch->cpus = skips[EVENT_CPU] ? NULL : columns_at(columns, EVENT_CPU);
	for (size_t i = 0; i < kind->fields.count; i++) {
		const unsigned flags = kind->fields.items[i].flags;

		if (skips[EVENT_FIRST_FIELD + i])
			continue;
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

void batch_decode(struct decoded_batch *decoded, struct data_file *file,
		  const struct experiment *experiment, const struct chunk *chunk, unsigned needs)
{
	struct event_batch *batch = &decoded->batch;
	struct cursor payload;
	uint64_t *ids = NULL;

	*batch = (struct event_batch){ .kind = experiment_kind(experiment, chunk->header.kind),
				       .rows = chunk->header.count };
	if (data_file_load(file, chunk) && data_file_unpack(file, &chunk->header, &payload))
		ids = chunk->header.type == CHUNK_TOTALS
			      ? decode_totals(&decoded->columns, payload, batch)
			      : decode_events(&decoded->columns, payload, batch, needs);
	decoded->stack_ids = ids && has_sound_classes(batch) ? ids : NULL;
}
