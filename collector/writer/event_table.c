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
	/* Events are encoded this many at a time, column by column. */
	BATCH = 128,
	RECENT_ROWS = 256,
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
	uint64_t *previous;	  /* by column */
	uint64_t (*batch)[BATCH]; /* by column */
	size_t batch_count;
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
	table->batch = xreallocarray(NULL, table->column_count, sizeof(*table->batch));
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
	free(table->batch);
	totals_reset(&table->totals);
	free(table);
}

const struct kind_spec *event_table_spec(const struct event_table *table)
{
	return table->spec;
}

static void widen_times(struct chunk_header *header, const uint64_t *times, size_t count,
			bool is_first)
{
	uint64_t first = is_first ? times[0] : header->first_time;
	uint64_t last = is_first ? times[0] : header->last_time;

	for (size_t i = 0; i < count; i++) {
		first = MIN(first, times[i]);
		last = MAX(last, times[i]);
	}
	header->first_time = first;
	header->last_time = last;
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
	const size_t count = table->batch_count,
		     field_count = table->column_count - COLUMN_FIRST_FIELD;
	struct totals *totals = &table->totals;
	const uint64_t *classes = NULL;
	size_t rows[BATCH];

	for (size_t field = 0; field < field_count; field++)
		if (spec->fields[field].flags & FIELD_CLASS)
			classes = table->batch[COLUMN_FIRST_FIELD + field];
	for (size_t i = 0; i < count; i++) {
		rows[i] =
			totals_row(totals, table->batch[COLUMN_STACK][i], classes ? classes[i] : 0);
		totals->values.items[rows[i] + TOTAL_COUNT]++;
	}
	for (size_t field = 0, sum = TOTAL_FIRST_SUM; field < field_count; field++) {
		const uint64_t *values = table->batch[COLUMN_FIRST_FIELD + field];

		if (!(spec->fields[field].flags & FIELD_SUMMED))
			continue;
		uint64_t *sums = totals->values.items + sum++;
		for (size_t i = 0; i < count; i++)
			sums[rows[i]] += values[i];
	}
	widen_times(&totals->header, table->batch[COLUMN_TIME], count, !totals->events);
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
	const size_t count = table->batch_count;

	if (!count)
		return;
	add_batch_to_totals(table);
	widen_times(&table->header, table->batch[COLUMN_TIME], count, !table->header.count);
	for (size_t i = 0; i < table->column_count; i++) {
		if (i == COLUMN_TIME ||
		    (i >= COLUMN_FIRST_FIELD &&
		     table->spec->fields[i - COLUMN_FIRST_FIELD].flags & FIELD_DELTA))
			take_differences(table->batch[i], count, &table->previous[i]);
		buffer_append_varints(&table->columns[i], table->batch[i], count);
	}
	table->header.count += (uint32_t)count;
	table->batch_count = 0;
}

bool event_table_add(struct event_table *table, const struct event *event)
{
	uint64_t(*batch)[BATCH] = table->batch;
	const size_t at = table->batch_count++,
		     field_count = table->column_count - COLUMN_FIRST_FIELD;
	const uint64_t *fields = event->fields;

	batch[COLUMN_TIME][at] = event->time;
	batch[COLUMN_THREAD][at] = event->thread;
	batch[COLUMN_CPU][at] = event->cpu;
	batch[COLUMN_STACK][at] = event->stack;
	for (size_t i = 0; i < field_count; i++)
		batch[COLUMN_FIRST_FIELD + i][at] = fields[i];
	if (at + 1 < BATCH)
		return false;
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
