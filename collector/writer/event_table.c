#include "config.h"

#include "collector/writer/event_table.h"

#include "collector/writer/record.h"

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
	RECENT_ROWS = 1024,
};

struct totals {
	struct map rows;	 /* stack and class -> one past the row's start in `values` */
	VECTOR(uint64_t) values; /* rows of `width` */
	size_t width;
	uint64_t events;
	struct chunk_header header;
	bool covers_a_chunk;
	uint32_t recent[RECENT_ROWS]; /* values from `rows`, by a hash of the stack */
};

struct event_table {
	const struct kind_spec *spec;
	struct chunk_header header;
	size_t column_count;
	struct buffer *columns;
	uint64_t *previous; /* by column */
	struct event_batch *batch;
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

void event_table_describe_metric(const struct metric_spec *metric, uint16_t kind,
				 struct buffer *records)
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
	table->batch = xmalloc(sizeof(*table->batch) +
			       table->column_count * sizeof(*table->batch->columns));
	table->batch->count = 0;
	table->batch->field_count = stored_fields(spec);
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
		event_table_describe_metric(&spec->metrics[i], kind, records);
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
	free(table->batch);
	totals_reset(&table->totals);
	free(table);
}

const struct kind_spec *event_table_spec(const struct event_table *table)
{
	return table->spec;
}

struct time_span {
	uint64_t first, last;
};

static struct time_span span_of(const uint64_t *times, size_t count)
{
	struct time_span span = { times[0], times[0] };

	for (size_t i = 1; i < count; i++) {
		span.first = MIN(span.first, times[i]);
		span.last = MAX(span.last, times[i]);
	}
	return span;
}

static void widen_times(struct chunk_header *header, struct time_span span, bool is_first)
{
	header->first_time = is_first ? span.first : MIN(header->first_time, span.first);
	header->last_time = is_first ? span.last : MAX(header->last_time, span.last);
}

/* Where the row starts in `values`. */
static size_t totals_row(struct totals *totals, uint64_t stack, uint64_t class)
{
	uint32_t *recent = &totals->recent[(stack + class * 67) % RECENT_ROWS];

	if (*recent && totals->values.items[*recent - 1 + TOTAL_STACK] == stack &&
	    totals->values.items[*recent - 1 + TOTAL_CLASS] == class)
		return *recent - 1;

	struct map_entry *entry = map_insert(&totals->rows, stack << 32 | class);
	if (!entry->value) {
		entry->value = totals->values.count + 1;
		vector_extend(&totals->values, totals->values.count + totals->width);
		totals->values.items[entry->value - 1 + TOTAL_STACK] = stack;
		totals->values.items[entry->value - 1 + TOTAL_CLASS] = class;
	}
	*recent = (uint32_t)entry->value;
	return entry->value - 1;
}

static void add_batch_to_totals(struct event_table *table)
{
	const struct kind_spec *spec = table->spec;
	const size_t count = table->batch->count,
		     field_count = table->column_count - COLUMN_FIRST_FIELD;
	struct totals *totals = &table->totals;
	const uint64_t *classes = NULL;
	size_t rows[EVENT_BATCH_SIZE];

	for (size_t field = 0; field < field_count; field++)
		if (spec->fields[field].flags & FIELD_CLASS)
			classes = table->batch->columns[COLUMN_FIRST_FIELD + field];
	for (size_t i = 0; i < count; i++)
		rows[i] = totals_row(totals, table->batch->columns[COLUMN_STACK][i],
				     classes ? classes[i] : 0);
	for (size_t i = 0; i < count; i++)
		totals->values.items[rows[i] + TOTAL_COUNT]++;
	for (size_t field = 0, sum = TOTAL_FIRST_SUM; field < field_count; field++) {
		const uint64_t *values = table->batch->columns[COLUMN_FIRST_FIELD + field];

		if (!(spec->fields[field].flags & FIELD_SUMMED))
			continue;
		uint64_t *sums = totals->values.items + sum++;
		for (size_t i = 0; i < count; i++)
			sums[rows[i]] += values[i];
	}
	totals->events += count;
}

static void take_differences(uint64_t *values, size_t count, uint64_t *previous)
{
	uint64_t before = *previous;

	for (size_t i = 0; i < count; i++) {
		const uint64_t value = values[i];

		values[i] = zigzag_encode(value - before);
		before = value;
	}
	*previous = before;
}

static void encode_batch(struct event_table *table)
{
	const size_t count = table->batch->count;

	if (!count)
		return;

	const struct time_span span = span_of(table->batch->columns[COLUMN_TIME], count);
	widen_times(&table->header, span, !table->header.count);
	widen_times(&table->totals.header, span, !table->totals.events);
	add_batch_to_totals(table);
	for (size_t i = 0; i < table->column_count; i++) {
		if (i == COLUMN_TIME ||
		    (i >= COLUMN_FIRST_FIELD &&
		     table->spec->fields[i - COLUMN_FIRST_FIELD].flags & FIELD_DELTA))
			take_differences(table->batch->columns[i], count, &table->previous[i]);
		buffer_append_varints(&table->columns[i], table->batch->columns[i], count);
	}
	table->header.count += (uint32_t)count;
	table->batch->count = 0;
}

struct event_batch *event_table_batch(struct event_table *table)
{
	return table->batch;
}

bool event_table_take_batch(struct event_table *table)
{
	encode_batch(table);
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

		buffer_append_varint(&columns[TOTAL_STACK],
				     zigzag_encode(row[TOTAL_STACK] - previous_stack));
		previous_stack = row[TOTAL_STACK];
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

	encode_batch(table);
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
