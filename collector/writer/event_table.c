#include "config.h"

#include "collector/writer/event_table.h"

#include "collector/writer/record.h"

enum {
	COLUMN_TIME,
	COLUMN_THREAD,
	COLUMN_CPU,
	COLUMN_STACK,
	COLUMN_FIRST_FIELD,
};

enum {
	TOTAL_STACK,
	TOTAL_CLASS,
	TOTAL_COUNT,
	TOTAL_FIRST_SUM,
};

enum {
	VALUES_PER_CHUNK = 1 << 19,
	/* Totals cost space, so they are written only once they spare a reader most of the work. */
	TOTALS_MIN_EVENTS = 1 << 16,
	TOTALS_MIN_GAIN = 16,
	LAST_TOTALS_MIN_EVENTS = 1 << 13,
	LAST_TOTALS_MIN_GAIN = 2,
	TOTALS_MAX_ROWS = 1 << 20,
};

struct totals {
	struct map rows;	 /* stack and class -> one past the row's start in `values` */
	VECTOR(uint64_t) values; /* rows of `width` */
	size_t width;
	uint64_t events;
	struct chunk_header header;
	bool covers_a_chunk;
};

struct event_table {
	const struct kind_spec *spec;
	struct chunk_header header;
	size_t column_count;
	struct buffer *columns;
	uint64_t *previous; /* by column */
	struct totals totals;
};

static void describe_field(const struct field_spec *field, uint16_t kind, size_t index,
			   struct buffer *records)
{
	struct record record = { .type = RECORD_FIELD };
	AUTO_DEINIT(buffer_deinit) struct buffer names = { 0 };

	record_number(&record, FIELD_KIND, kind);
	record_number(&record, FIELD_INDEX, index);
	record_text(&record, FIELD_NAME, field->name);
	record_text(&record, FIELD_TITLE, field->title);
	record_number(&record, FIELD_UNIT, field->unit);
	record_number(&record, FIELD_FLAGS, field->flags);
	for (const char *const *name = field->value_names; name && *name; name++)
		buffer_append(&names, *name, strlen(*name) + 1);
	if (names.size)
		record_bytes(&record, FIELD_VALUE_NAMES, names.data, names.size);
	record_finish(&record, records);
}

static void describe_metric(const struct metric_spec *metric, uint16_t kind, struct buffer *records)
{
	struct record record = { .type = RECORD_METRIC };

	record_number(&record, METRIC_KIND, kind);
	record_text(&record, METRIC_NAME, metric->name);
	record_text(&record, METRIC_TITLE, metric->title);
	if (metric->field != METRIC_COUNTS_EVENTS)
		record_number(&record, METRIC_FIELD, (uint64_t)metric->field);
	if (metric->classes)
		record_number(&record, METRIC_CLASSES, metric->classes);
	record_number(&record, METRIC_FLAGS, metric->flags);
	record_finish(&record, records);
}

static size_t stored_fields(const struct kind_spec *spec)
{
	size_t count = spec->field_count;

	while (count && spec->fields[count - 1].flags & FIELD_DERIVED)
		count--;
	return count;
}

struct event_table *event_table_create(const struct kind_spec *spec, uint16_t kind,
				       struct buffer *records, uint32_t *record_count)
{
	struct event_table *table = NEW(struct event_table);
	struct record record = { .type = RECORD_KIND };

	table->spec = spec;
	table->header = (struct chunk_header){ .type = CHUNK_EVENTS, .kind = kind };
	table->column_count = COLUMN_FIRST_FIELD + stored_fields(spec);
	table->columns = xcalloc(table->column_count, sizeof(*table->columns));
	table->previous = xcalloc(table->column_count, sizeof(*table->previous));
	table->totals.width = TOTAL_FIRST_SUM;

	record_number(&record, KIND_ID, kind);
	record_text(&record, KIND_NAME, spec->name);
	record_text(&record, KIND_TITLE, spec->title);
	record_finish(&record, records);
	for (size_t i = 0; i < spec->field_count; i++) {
		describe_field(&spec->fields[i], kind, i, records);
		table->totals.width +=
			i < stored_fields(spec) && spec->fields[i].flags & FIELD_SUMMED;
	}
	for (size_t i = 0; i < spec->metric_count; i++)
		describe_metric(&spec->metrics[i], kind, records);
	*record_count += (uint32_t)(1 + spec->field_count + spec->metric_count);
	return table;
}

static void totals_reset(struct totals *totals)
{
	map_deinit(&totals->rows);
	vector_deinit(&totals->values);
	*totals = (struct totals){ .width = totals->width };
}

void event_table_destroy(struct event_table *table)
{
	for (size_t i = 0; i < table->column_count; i++)
		buffer_deinit(&table->columns[i]);
	free(table->columns);
	free(table->previous);
	totals_reset(&table->totals);
	free(table);
}

const struct kind_spec *event_table_spec(const struct event_table *table)
{
	return table->spec;
}

static void widen_times(struct chunk_header *header, uint64_t time, bool is_first)
{
	header->first_time = is_first ? time : MIN(header->first_time, time);
	header->last_time = is_first ? time : MAX(header->last_time, time);
}

static void totals_add(struct totals *totals, const struct kind_spec *spec,
		       const struct event *event)
{
	uint64_t class = 0;

	for (size_t i = 0; i < spec->field_count; i++)
		if (spec->fields[i].flags & FIELD_CLASS)
			class = event->fields[i];

	struct map_entry *entry = map_insert(&totals->rows, (uint64_t)event->stack << 32 | class);
	if (!entry->value) {
		entry->value = totals->values.count + 1;
		vector_extend(&totals->values, totals->values.count + totals->width);
	}
	uint64_t *row = &totals->values.items[entry->value - 1];
	row[TOTAL_STACK] = event->stack;
	row[TOTAL_CLASS] = class;
	row[TOTAL_COUNT]++;
	for (size_t i = 0, sum = TOTAL_FIRST_SUM; sum < totals->width; i++)
		if (spec->fields[i].flags & FIELD_SUMMED)
			row[sum++] += event->fields[i];
	widen_times(&totals->header, event->time, totals->events++ == 0);
}

static void append_difference(struct buffer *column, uint64_t *previous, uint64_t value)
{
	buffer_append_varint(column, zigzag_encode(value - *previous));
	*previous = value;
}

bool event_table_add(struct event_table *table, const struct event *event)
{
	struct buffer *columns = table->columns;

	append_difference(&columns[COLUMN_TIME], &table->previous[COLUMN_TIME], event->time);
	buffer_append_varint(&columns[COLUMN_THREAD], event->thread);
	buffer_append_varint(&columns[COLUMN_CPU], event->cpu);
	buffer_append_varint(&columns[COLUMN_STACK], event->stack);
	for (size_t i = 0; i < table->column_count - COLUMN_FIRST_FIELD; i++) {
		const size_t column = COLUMN_FIRST_FIELD + i;

		if (table->spec->fields[i].flags & FIELD_DELTA)
			append_difference(&columns[column], &table->previous[column],
					  event->fields[i]);
		else
			buffer_append_varint(&columns[column], event->fields[i]);
	}
	widen_times(&table->header, event->time, table->header.count++ == 0);
	totals_add(&table->totals, table->spec, event);
	return table->header.count * table->column_count >= VALUES_PER_CHUNK;
}

static int compare_rows(const void *a, const void *b)
{
	const uint64_t *left = a, *right = b;

	return COMPARE(left[TOTAL_STACK], right[TOTAL_STACK]);
}

static void write_totals(struct totals *totals, uint16_t kind, struct chunk_file *file)
{
	AUTO_FREE struct buffer *columns = xcalloc(totals->width, sizeof(*columns));
	uint64_t previous_stack = 0;

	qsort(totals->values.items, totals->rows.count, totals->width * sizeof(uint64_t),
	      compare_rows);
	for (size_t start = 0; start < totals->values.count; start += totals->width) {
		const uint64_t *row = &totals->values.items[start];

		append_difference(&columns[TOTAL_STACK], &previous_stack, row[TOTAL_STACK]);
		for (size_t i = TOTAL_CLASS; i < totals->width; i++)
			buffer_append_varint(&columns[i], row[i]);
	}
	totals->header.type = CHUNK_TOTALS;
	totals->header.kind = kind;
	totals->header.count = (uint32_t)totals->rows.count;
	/* If they do not fit, their events simply stay uncovered. */
	chunk_file_add_table(file, totals->header, columns, totals->width);
}

static bool totals_pay(const struct totals *totals, uint64_t min_events, uint64_t min_gain)
{
	return totals->events >= MAX(min_events, min_gain * totals->rows.count);
}

void event_table_write(struct event_table *table, struct chunk_file *file, bool is_last)
{
	struct totals *totals = &table->totals;

	if (table->header.count) {
		if (!totals->covers_a_chunk)
			totals->header.first = file->next_sequence;
		totals->covers_a_chunk = true;
		chunk_file_add_table(file, table->header, table->columns, table->column_count);
		table->header.count = 0;
		memset(table->previous, 0, table->column_count * sizeof(*table->previous));
	}

	const bool must_end = is_last || totals->rows.count >= TOTALS_MAX_ROWS;
	const bool pays = must_end
				  ? totals_pay(totals, LAST_TOTALS_MIN_EVENTS, LAST_TOTALS_MIN_GAIN)
				  : totals_pay(totals, TOTALS_MIN_EVENTS, TOTALS_MIN_GAIN);
	if (pays)
		write_totals(totals, table->header.kind, file);
	if (pays || must_end)
		totals_reset(totals);
}
