/* The unwritten events of one kind, by column, and their running totals. */
#pragma once

#include <stdbool.h>

#include "collector/format/kinds.h"
#include "collector/writer/stack_table.h"

struct event {
	uint64_t time;
	uint32_t thread; /* or NO_THREAD */
	uint32_t cpu;	 /* its number plus one, or NO_CPU */
	stack_id stack;
	const uint64_t *fields; /* one for each field of the kind */
};

enum {
	COLUMN_TIME,
	COLUMN_THREAD,
	COLUMN_CPU,
	COLUMN_STACK,
	COLUMN_FIRST_FIELD,
};

enum {
	EVENT_BATCH_SIZE = 128
};

/* Events are encoded a batch at a time, column by column. */
struct event_batch {
	size_t count;
	size_t field_count; /* of those that are stored */
	uint64_t columns[][EVENT_BATCH_SIZE];
};

/* Returns whether @batch is full. A busy caller gives its @field_count as a constant. */
static inline bool event_batch_add(struct event_batch *batch, const struct event *event,
				   size_t field_count)
{
	const size_t at = batch->count++;

	batch->columns[COLUMN_TIME][at] = event->time;
	batch->columns[COLUMN_THREAD][at] = event->thread;
	batch->columns[COLUMN_CPU][at] = event->cpu;
	batch->columns[COLUMN_STACK][at] = event->stack;
#pragma GCC unroll 8
	for (size_t i = 0; i < field_count; i++)
		batch->columns[COLUMN_FIRST_FIELD + i][at] = event->fields[i];
	return at + 1 == EVENT_BATCH_SIZE;
}

struct event_table;

/* Appends the records that describe @spec to @records, and counts them. */
struct event_table *event_table_create(const struct kind_spec *spec, uint16_t kind,
				       struct buffer *records, uint32_t *record_count);
/* Append the record of one metric of the kind with the id @kind. */
void event_table_describe_metric(const struct metric_spec *metric, uint16_t kind,
				 struct buffer *records);
void event_table_destroy(struct event_table *table);

const struct kind_spec *event_table_spec(const struct event_table *table);
struct event_batch *event_table_batch(struct event_table *table);
/* Empties the batch. Returns whether the table is full and must be written before the next. */
bool event_table_take_batch(struct event_table *table);
/* Queue the events, and totals where they save a reader enough work. */
void event_table_write(struct event_table *table, struct chunk_file *file, bool is_last);
