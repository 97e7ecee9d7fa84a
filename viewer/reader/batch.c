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

static uint64_t *undo_differences(const struct columns *columns, size_t index, uint64_t sum)
{
	uint64_t *values = columns_at(columns, index);

	for (size_t row = 0; row < columns->rows; row++)
		values[row] = sum += zigzag_decode(values[row]);
	return values;
}

static bool has_sums(const struct field *field)
{
	return (field->flags & (FIELD_SUMMED | FIELD_DERIVED)) == FIELD_SUMMED;
}

/* The decoders return the column of stack ids, or NULL. */
static uint64_t *decode_events(struct columns *columns, struct cursor payload,
			       struct event_batch *batch, unsigned needs)
{
	const struct kind *kind = batch->kind;
	size_t count = EVENT_FIRST_FIELD;
	bool skips[EVENT_FIRST_FIELD + KIND_MAX_FIELDS] = {
		[EVENT_TIME] = !(needs & NEEDS_TIMES),
		[EVENT_THREAD] = !(needs & NEEDS_THREADS),
		[EVENT_CPU] = !(needs & NEEDS_CPUS),
	};

	vector_for_each (field, &kind->fields)
		if (!(field->flags & FIELD_DERIVED))
			skips[count++] = !(needs & NEEDS_FIELDS ||
					   field->flags & (FIELD_SUMMED | FIELD_CLASS));
	if (!columns_decode_some(columns, payload, count, batch->rows, skips))
		return NULL;
	batch->times =
		skips[EVENT_TIME] ? NULL : undo_differences(columns, EVENT_TIME, kind->time_shift);
	batch->threads = skips[EVENT_THREAD] ? NULL : columns_at(columns, EVENT_THREAD);
	batch->cpus = skips[EVENT_CPU] ? NULL : columns_at(columns, EVENT_CPU);
	for (size_t i = 0, next = EVENT_FIRST_FIELD; i < kind->fields.count; i++) {
		const unsigned flags = kind->fields.items[i].flags;

		if (flags & FIELD_DERIVED)
			continue;
		const size_t column = next++;
		if (skips[column])
			continue;
		if (flags & FIELD_DELTA)
			undo_differences(columns, column, 0);
		batch->fields[i] = columns_at(columns, column);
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
		count += has_sums(field);
	if (!columns_decode(columns, payload, count, batch->rows))
		return NULL;
	batch->counts = columns_at(columns, TOTALS_COUNT);
	for (size_t i = 0; i < kind->fields.count; i++) {
		if (has_sums(&kind->fields.items[i]))
			batch->fields[i] = columns_at(columns, next++);
		if (kind->fields.items[i].flags & FIELD_CLASS)
			batch->classes = columns_at(columns, TOTALS_CLASS);
	}
	return undo_differences(columns, TOTALS_STACK, 0);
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
	for (size_t i = 0; ids && i < batch->kind->fields.count; i++)
		if (batch->kind->fields.items[i].flags & FIELD_COUNTS && batch->fields[i])
			batch->counts = batch->fields[i];
	decoded->stack_ids = ids && has_sound_classes(batch) ? ids : NULL;
}
