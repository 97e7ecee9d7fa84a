/* Traced events by their size or duration: a section for each metric that sums it. */
#include "config.h"

#include "viewer/analysis/buckets.h"
#include "viewer/views/view.h"

static struct cell *fill_pair(struct cell *cells, enum unit unit, uint64_t part, uint64_t whole)
{
	cells[0] = cell_of_unit(unit, part);
	cells[1] = (struct cell){ .type = CELL_PERCENT,
				  .real = whole ? 100 * (double)part / (double)whole : 0 };
	return cells + 2;
}

/* @all tells which columns the table has. */
static void add_row(const struct histogram *all, const struct histogram *histogram,
		    const struct bucket *bucket, const char *name, struct table *table)
{
	const struct bucket *total = &histogram->total;
	struct cell *cells = table_add_row(
		table, (struct row){ .name = name, .opens_section = bucket == total });

	cells = fill_pair(cells, UNIT_NUMBER, bucket->events, total->events);
	if (histogram->has_bytes)
		fill_pair(cells, UNIT_BYTES, bucket->bytes, total->bytes);
	if (histogram->has_time)
		fill_pair(cells + (all->has_bytes ? 2 : 0), UNIT_NANOSECONDS, bucket->time,
			  total->time);
	table->cells.items[table->cells.count - 1] =
		cell_of_text(table_text(table, "%s", histogram->name));
}

static void add_section(const struct histogram *all, const struct histogram *histogram,
			enum unit unit, const struct view_request *request, struct table *table)
{
	size_t rows = 1;

	add_row(all, histogram, &histogram->total,
		table_text(table, "<Total> for %s", histogram->title), table);
	for (unsigned i = 0; i < BUCKET_COUNT; i++) {
		if (!histogram->buckets[i].events)
			continue;
		AUTO_FREE char *name = bucket_name(unit, i);
		if (request->limit && rows++ >= request->limit)
			table->omitted++;
		else
			add_row(all, histogram, &histogram->buckets[i],
				table_text(table, "%s", name), table);
	}
}

static void add_pair(struct table *table, const char *key, const char *heading, const char *unit)
{
	vector_push(&table->columns, (struct column){ key, heading, unit, false });
	vector_push(&table->columns,
		    (struct column){ table_text(table, "%s_percent", key), NULL, "%", false });
}

static void fill(const histogram_list *list, enum unit unit, const struct view_request *request,
		 struct table *table)
{
	struct histogram all = { 0 };

	vector_for_each (histogram, list) {
		all.has_bytes |= histogram->has_bytes && histogram->total.events;
		all.has_time |= histogram->has_time && histogram->total.events;
	}
	table->title = unit == UNIT_BYTES ? "Events by data size" : "Events by duration";
	add_pair(table, "events", "Events", "");
	if (all.has_bytes)
		add_pair(table, "bytes", "Bytes", "");
	if (all.has_time)
		add_pair(table, "time", "Time", "sec.");
	vector_push(&table->columns, (struct column){ "metric", "Metric", "", false });
	vector_for_each (histogram, list)
		if (histogram->total.events)
			add_section(&all, histogram, unit, request, table);
	if (!table->rows.count)
		vector_push(&table->notes, "There are no such events.");
}

static struct error *read_buckets(const struct model *model, enum unit unit,
				  const struct view_request *request, struct table *table)
{
	histogram_list list = { 0 };
	struct error *err = histograms_build(model->session, unit, &list);

	if (list.count) {
		fill(&list, unit, request, table);
	} else {
		table->style = TABLE_FIELDS;
		table_add_section(table, unit == UNIT_BYTES
						 ? "The experiment has no heap or I/O tracing data"
						 : "The experiment has no I/O, system call or "
						   "synchronization tracing data");
	}
	vector_deinit(&list);
	return err;
}

static struct error *read_sizes(struct model *model, const struct view_request *request,
				struct table *table)
{
	return read_buckets(model, UNIT_BYTES, request, table);
}

static struct error *read_durations(struct model *model, const struct view_request *request,
				    struct table *table)
{
	return read_buckets(model, UNIT_NANOSECONDS, request, table);
}

const struct view_ops datasize_view = { .read = read_sizes };
const struct view_ops duration_view = { .read = read_durations };
