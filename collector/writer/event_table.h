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

struct event_table;

/* Appends the records that describe @spec to @records, and counts them. */
struct event_table *event_table_create(const struct kind_spec *spec, uint16_t kind,
				       struct buffer *records, uint32_t *record_count);
void event_table_destroy(struct event_table *table);

const struct kind_spec *event_table_spec(const struct event_table *table);
/* Returns whether the table is full and must be written before the next event. */
bool event_table_add(struct event_table *table, const struct event *event);
/* Queue the events, and totals where they save a reader enough work. */
void event_table_write(struct event_table *table, struct chunk_file *file, bool is_last);
