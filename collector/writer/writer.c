#include "config.h"

#include "collector/writer/writer.h"

enum {
	RECORDS_PER_CHUNK_SIZE = 1 << 20
};

struct writer {
	struct chunk_file file;
	struct buffer records;
	uint32_t record_count, object_count;
	struct stack_table stacks;
	VECTOR(struct event_table *) kinds;
	const struct kind_spec *last_kind; /* of an event */
	struct event_batch *last_batch;
};

struct error *writer_create(const char *directory, struct writer **ret)
{
	AUTO(writer_destroy) struct writer *writer = NEW(struct writer);
	struct error *err = chunk_file_init(&writer->file, directory);

	if (!err)
		*ret = TAKE(writer);
	return err;
}

struct writer *writer_create_in_memory(void)
{
	struct writer *writer = NEW(struct writer);

	chunk_file_init_in_memory(&writer->file);
	return writer;
}

void writer_destroy(struct writer *writer)
{
	if (!writer)
		return;
	vector_for_each (table, &writer->kinds)
		event_table_destroy(*table);
	vector_deinit(&writer->kinds);
	stack_table_deinit(&writer->stacks);
	buffer_deinit(&writer->records);
	chunk_file_deinit(&writer->file);
	free(writer);
}

static void queue_records(struct writer *writer)
{
	const struct chunk_header header = { .type = CHUNK_RECORDS, .count = writer->record_count };

	if (header.count)
		chunk_file_add(&writer->file, header, &writer->records);
	writer->records.size = 0;
	writer->record_count = 0;
}

/* In the order in which chunks refer to each other. */
static void queue_all(struct writer *writer, bool is_last)
{
	queue_records(writer);
	stack_table_write(&writer->stacks, &writer->file);
	vector_for_each (table, &writer->kinds)
		event_table_write(*table, &writer->file, is_last);
}

void writer_add_record(struct writer *writer, struct record *record)
{
	record_finish(record, &writer->records);
	writer->record_count++;
	if (writer->records.size >= RECORDS_PER_CHUNK_SIZE)
		queue_records(writer);
}

uint32_t writer_add_object(struct writer *writer, const struct stored_object *object)
{
	struct record record = { .type = RECORD_OBJECT };

	record_number(&record, OBJECT_ID, ++writer->object_count);
	record_number(&record, OBJECT_TYPE, object->type);
	record_text(&record, OBJECT_PATH, object->path);
	if (object->build_id_size)
		record_bytes(&record, OBJECT_BUILD_ID, object->build_id, object->build_id_size);
	record_number(&record, OBJECT_SIZE, object->size);
	record_number(&record, OBJECT_MTIME, object->mtime);
	record_text(&record, OBJECT_ARCHIVE, object->archive);
	writer_add_record(writer, &record);
	return writer->object_count;
}

struct stack_table *writer_stacks(struct writer *writer)
{
	return &writer->stacks;
}

static struct event_table *table_of(struct writer *writer, const struct kind_spec *kind)
{
	vector_for_each (table, &writer->kinds)
		if (event_table_spec(*table) == kind ||
		    (event_table_spec(*table) == &summed_clock_kind && kind == &clock_kind))
			return *table;
	vector_push(&writer->kinds, event_table_create(kind, (uint16_t)writer->kinds.count,
						       &writer->records, &writer->record_count));
	return vector_last(&writer->kinds);
}

void writer_add_kind(struct writer *writer, const struct kind_spec *kind)
{
	table_of(writer, kind);
}

static uint16_t id_of(struct writer *writer, const struct kind_spec *kind)
{
	const struct event_table *table = table_of(writer, kind);
	uint16_t id = 0;

	while (writer->kinds.items[id] != table)
		id++;
	return id;
}

void writer_add_metric(struct writer *writer, const struct kind_spec *kind,
		       const struct metric_spec *metric)
{
	event_table_describe_metric(metric, id_of(writer, kind), &writer->records);
	writer->record_count++;
}

void writer_add_value_text(struct writer *writer, const struct kind_spec *kind, size_t field,
			   uint64_t value, const char *text)
{
	struct record record = { .type = RECORD_VALUE_TEXT };

	record_number(&record, VALUE_TEXT_KIND, id_of(writer, kind));
	record_number(&record, VALUE_TEXT_FIELD, field);
	record_number(&record, VALUE_TEXT_VALUE, value);
	record_text(&record, VALUE_TEXT_TEXT, text);
	writer_add_record(writer, &record);
}

struct event_batch *writer_batch(struct writer *writer, const struct kind_spec *kind)
{
	if (kind != writer->last_kind) {
		writer->last_kind = kind;
		writer->last_batch = event_table_batch(table_of(writer, kind));
	}
	return writer->last_batch;
}

void writer_take_batch(struct writer *writer, const struct kind_spec *kind)
{
	if (event_table_take_batch(table_of(writer, kind))) {
		queue_all(writer, false);
		chunk_file_write(&writer->file);
	}
}

void writer_add_event(struct writer *writer, const struct kind_spec *kind,
		      const struct event *event)
{
	struct event_batch *batch = writer_batch(writer, kind);

	if (event_batch_add(batch, event, batch->field_count))
		writer_take_batch(writer, kind);
}

static struct error *write_queued(struct writer *writer)
{
	if (chunk_file_write(&writer->file))
		return NULL;
	return error_from_errno(writer->file.errnum, "cannot write %s", writer->file.path);
}

struct error *writer_flush(struct writer *writer)
{
	queue_all(writer, false);
	return write_queued(writer);
}

struct error *writer_finish(struct writer *writer, struct record *end)
{
	queue_all(writer, true);
	writer_add_record(writer, end);
	queue_records(writer);
	return write_queued(writer);
}

struct error *writer_snapshot(struct writer *writer, void (*add_passing)(void *context),
			      void *context, struct buffer *out)
{
	struct chunk_file *file = &writer->file;

	queue_all(writer, false);

	const size_t lasting_size = file->pending.size;
	const uint32_t next_sequence = file->next_sequence;
	add_passing(context);
	queue_all(writer, true);
	buffer_append(out, file->pending.data, file->pending.size);
	file->pending.size = lasting_size;
	file->next_sequence = next_sequence;
	return file->errnum ? error_from_errno(file->errnum, "cannot encode the samples") : NULL;
}

uint64_t writer_size(const struct writer *writer)
{
	return writer->file.size;
}
