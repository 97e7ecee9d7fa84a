#include "config.h"

#include "viewer/views/io.h"

#include <inttypes.h>

#include "viewer/analysis/io.h"
#include "viewer/views/stack_rows.h"

/* A column for each metric, which come in the order of the classes. */
static void add_metric_columns(struct table *table)
{
	for (size_t i = 0; i < io_kind.metric_count; i++) {
		const struct metric_spec *metric = &io_kind.metrics[i];

		vector_push(&table->columns,
			    (struct column){ metric->name, metric->title,
					     metric->field == IO_FIELD_DURATION ? "sec." : "",
					     false });
	}
}

static void fill_cells(struct cell *cells, const struct io_entry *entry, bool shows_all)
{
	for (enum io_class class = 0; class < IO_CLASS_COUNT; class ++) {
		const struct io_sums *sums = &entry->sums[class];
		const size_t width = class < IO_OTHERS ? 3 : 2;

		if (shows_all || sums->calls || sums->time) {
			cells[0] = cell_of_unit(UNIT_NANOSECONDS, sums->time);
			cells[1] = cell_of_unit(UNIT_BYTES, sums->bytes);
			cells[width - 1] = cell_of_unit(UNIT_NUMBER, sums->calls);
		}
		cells += width;
	}
}

static void add_file(const struct session *session, const struct io_entry *entry,
		     enum io_grouping grouping, struct table *table)
{
	struct cell *cells =
		table_add_row(table, (struct row){ .name = table_text(table, "%s", entry->file) });

	fill_cells(cells, entry, true);
	if (grouping != IO_BY_DESCRIPTOR)
		return;
	cells += io_kind.metric_count;
	cells[0] =
		cell_of_unit(UNIT_NUMBER, session->experiments.items[entry->experiment]->run.pid);
	if (entry->descriptor >= 0)
		cells[1] = cell_of_unit(UNIT_NUMBER, (uint64_t)entry->descriptor);
}

static struct error *list(const struct session *session, enum io_grouping grouping,
			  const struct view_request *request, struct table *table)
{
	AUTO_DEINIT(io_report_deinit) struct io_report report = { 0 };
	struct error *err = io_report_read(session, grouping, &report);

	if (err)
		return err;
	add_metric_columns(table);
	if (grouping == IO_BY_DESCRIPTOR) {
		vector_push(&table->columns, (struct column){ "pid", "PID", "", false });
		vector_push(&table->columns, (struct column){ "descriptor", "FD", "", false });
	}
	fill_cells(grouping == IO_BY_STACK
			   ? stack_rows_add_entry(table, report.placer, ROOT_NODE, "<Total>")
			   : table_add_row(table, (struct row){ .name = "<Total>" }),
		   &report.total, grouping != IO_BY_STACK);

	const size_t shown = view_limit(request, report.entries.count, table);
	for (size_t i = 0; i < shown; i++) {
		const struct io_entry *entry = &report.entries.items[i];

		if (grouping == IO_BY_STACK)
			fill_cells(stack_rows_add_entry(table, report.placer, entry->node,
							table_text(table, "Stack #%zu", i + 1)),
				   entry, false);
		else
			add_file(session, entry, grouping, table);
	}
	return NULL;
}

static struct error *read_files(struct model *model, const struct view_request *request,
				struct table *table)
{
	table->title = "Files sorted by I/O time";
	return list(model->session, IO_BY_FILE, request, table);
}

static struct error *read_descriptors(struct model *model, const struct view_request *request,
				      struct table *table)
{
	table->title = "File descriptors sorted by I/O time";
	return list(model->session, IO_BY_DESCRIPTOR, request, table);
}

static struct error *read_stacks(struct model *model, const struct view_request *request,
				 struct table *table)
{
	table->title = "Call stacks sorted by I/O time";
	return list(model->session, IO_BY_STACK, request, table);
}

static void add_sizes(const uint64_t *calls, struct table *table)
{
	for (unsigned bits = 0; bits < IO_SIZE_CLASSES; bits++) {
		const uint64_t least = bits ? UINT64_C(1) << (bits - 1) : 0;

		if (calls[bits])
			table_add_field(table,
					bits > 1 ? table_text(table,
							      "Calls of %" PRIu64 " to %" PRIu64
							      " bytes",
							      least, 2 * least - 1)
					: bits	 ? "Calls of 1 byte"
						 : "Calls of 0 bytes",
					cell_of_unit(UNIT_NUMBER, calls[bits]));
	}
}

static void add_class(const struct io_report *report, enum io_class class, struct table *table)
{
	static const char *const headings[IO_CLASS_COUNT] = { "Reads:", "Writes:", "Other calls:",
							      "Errors:" };
	const struct io_sums *sums = &report->total.sums[class];
	uint64_t files = 0;

	table_add_section(table, headings[class]);
	table_add_field(table, "Calls", cell_of_unit(UNIT_NUMBER, sums->calls));
	if (!sums->calls)
		return;
	vector_for_each (entry, &report->entries)
		files += entry->sums[class].calls != 0;
	table_add_field(table, "Files", cell_of_unit(UNIT_NUMBER, files));
	table_add_field(table, "Time", cell_of_unit(UNIT_NANOSECONDS, sums->time));
	table_add_field(table, "Longest call", cell_of_unit(UNIT_NANOSECONDS, sums->longest));
	if (class >= IO_OTHERS)
		return;
	table_add_field(table, "Total", cell_of_unit(UNIT_BYTES, sums->bytes));
	table_add_field(table, "Smallest", cell_of_unit(UNIT_BYTES, sums->smallest));
	table_add_field(table, "Mean", cell_of_unit(UNIT_BYTES, sums->bytes / sums->calls));
	table_add_field(table, "Largest", cell_of_unit(UNIT_BYTES, sums->largest));
	add_sizes(report->sizes[class], table);
}

static struct error *read_statistics(struct model *model, const struct view_request *request UNUSED,
				     struct table *table)
{
	AUTO_DEINIT(io_report_deinit) struct io_report report = { 0 };
	struct error *err = io_report_read(model->session, IO_BY_FILE, &report);

	if (err)
		return err;
	table->style = TABLE_FIELDS;
	table->title = "I/O statistics";
	for (enum io_class class = 0; class < IO_CLASS_COUNT; class ++)
		add_class(&report, class, table);
	for (int number = 0; number <= IO_MAX_ERRNO; number++)
		if (report.errors[number])
			table_add_field(table, table_text(table, "%s", strerror(number)),
					cell_of_unit(UNIT_NUMBER, report.errors[number]));
	return NULL;
}

const struct view_ops io_files_view = { .read = read_files };
const struct view_ops io_descriptors_view = { .read = read_descriptors };
const struct view_ops io_stacks_view = { .read = read_stacks };
const struct view_ops io_statistics_view = { .read = read_statistics };
