/*
 * Writes the data file of one experiment. Adding never fails: the first error is kept, nothing is
 * written after it, and writer_flush returns it.
 */
#pragma once

#include "collector/writer/event_table.h"
#include "collector/writer/record.h"
#include "collector/writer/stack_table.h"

struct stored_object {
	enum stored_object_type type;
	const char *path;
	const uint8_t *build_id;
	size_t build_id_size;
	uint64_t size, mtime;
	const char *archive; /* may be NULL */
};

struct writer;

/* @directory exists and holds no data file yet. */
MUST_CHECK struct error *writer_create(const char *directory, struct writer **ret);
/* One that has no file, and is only read through writer_snapshot. */
struct writer *writer_create_in_memory(void);
/* Drops whatever was not flushed. */
void writer_destroy(struct writer *writer);
DEFINE_AUTO(struct writer, writer_destroy)

/* Releases @record. */
void writer_add_record(struct writer *writer, struct record *record);
/* Returns the id to use in frames. */
uint32_t writer_add_object(struct writer *writer, const struct stored_object *object);
struct stack_table *writer_stacks(struct writer *writer);
/* Describe @kind, so that its metrics exist even without events. It must outlive the writer. */
void writer_add_kind(struct writer *writer, const struct kind_spec *kind);
/* Give @kind a further metric in this experiment. */
void writer_add_metric(struct writer *writer, const struct kind_spec *kind,
		       const struct metric_spec *metric);
/* Say what a @value of the field with the index @field stands for, such as the name of a file. */
void writer_add_value_text(struct writer *writer, const struct kind_spec *kind, size_t field,
			   uint64_t value, const char *text);
void writer_add_event(struct writer *writer, const struct kind_spec *kind,
		      const struct event *event);
/* The same in steps: this, event_batch_add and, if that has filled it, writer_take_batch. */
struct event_batch *writer_batch(struct writer *writer, const struct kind_spec *kind);
void writer_take_batch(struct writer *writer, const struct kind_spec *kind);

MUST_CHECK struct error *writer_flush(struct writer *writer);
/* Flush, and then write and release @end, the RECORD_END that says that nothing is missing. */
MUST_CHECK struct error *writer_finish(struct writer *writer, struct record *end);
/*
 * Append to @out a whole data file: all that was added to a writer in memory, and then what
 * @add_passing adds, which the writer forgets again. That is all events, and no stacks or objects.
 */
MUST_CHECK struct error *writer_snapshot(struct writer *writer, void (*add_passing)(void *context),
					 void *context, struct buffer *out);
/* Bytes on disk. */
uint64_t writer_size(const struct writer *writer);
