#include "config.h"

#include "viewer/views/syscalls.h"

#include <inttypes.h>

#include "viewer/analysis/syscalls.h"

enum {
	MAIN_CALLERS = 3,
};

static const struct column columns[] = {
	{ "time", "Time", "sec.", true },	  { "percent", NULL, "%", false },
	{ "calls", "Calls", "", false },	  { "mean_ns", "Mean", "ns", false },
	{ "longest_ns", "Longest", "ns", false }, { "errors", "Errors", "", false },
	{ "main_error", "Main", "error", false }, { "main_error_count", NULL, "", false },
};

static void add_row(struct table *table, struct row row, const struct syscall_sums *sums,
		    const struct syscall_summary *summary)
{
	const struct map_entry *error = syscall_sums_main_error(sums);
	struct cell *cell = table_add_row(table, row);

	*cell++ = cell_of_unit(UNIT_NANOSECONDS, sums->time);
	*cell++ = (struct cell){ CELL_PERCENT, .real = 100.0 * (double)sums->time /
						       (double)MAX(summary->total.time, 1) };
	*cell++ = cell_of_unit(UNIT_NUMBER, sums->calls);
	*cell++ = cell_of_unit(UNIT_NUMBER, sums->time / MAX(sums->calls, 1));
	*cell++ = cell_of_unit(UNIT_NUMBER, sums->longest);
	*cell++ = cell_of_unit(UNIT_NUMBER, sums->errors);
	if (!error)
		return;

	AUTO_FREE char *name = syscall_error_name(summary, error->key);
	*cell++ = cell_of_text(table_text(table, "%s", name));
	*cell = cell_of_unit(UNIT_NUMBER, error->value);
}

static void add_callers(const struct model *model, const struct syscall_entry *entry,
			const struct syscall_summary *summary, struct table *table)
{
	const size_t count = entry->callers.count;
	const size_t shown = count > MAIN_CALLERS + 1 ? MAIN_CALLERS : count;
	struct syscall_sums rest = { 0 };

	for (size_t i = 0; i < count; i++) {
		const struct syscall_caller *caller = &entry->callers.items[i];

		if (i >= shown) {
			syscall_sums_add(&rest, &caller->sums);
			continue;
		}
		const char *name = table_text(
			table, "%s",
			symbols_function(model->session->symbols, caller->function)->name);
		add_row(table,
			(struct row){ name, caller->function, .depth = 2,
				      .has_sibling = i + 1 < count },
			&caller->sums, summary);
	}
	if (shown < count)
		add_row(table,
			(struct row){ table_text(table, "(%zu other functions)", count - shown),
				      .depth = 2 },
			&rest, summary);
	map_deinit(&rest.errnos);
}

static struct error *read_syscalls(struct model *model, const struct view_request *request,
				   struct table *table)
{
	AUTO_DEINIT(syscall_summary_deinit) struct syscall_summary summary = { 0 };
	struct error *err = syscall_summary_read(model->session, &summary);

	if (err)
		return err;
	if (!summary.kind) {
		table->style = TABLE_FIELDS;
		table_add_section(table, "The experiment has no system call tracing data");
		return NULL;
	}
	table->style = TABLE_TREE;
	table->title = "System calls sorted by time, each with its main callers";
	table_add_columns(table, columns, ARRAY_SIZE(columns));
	add_row(table, (struct row){ .name = "<Total>" }, &summary.total, &summary);

	const size_t shown = view_limit(request, summary.entries.count, table);
	for (size_t i = 0; i < shown; i++) {
		const struct syscall_entry *entry = &summary.entries.items[i];

		add_row(table,
			(struct row){ table_text(table, "%s", entry->name),
				      entry->callers.items[0].function, .depth = 1,
				      .has_sibling = i + 1 < shown },
			&entry->sums, &summary);
		add_callers(model, entry, &summary, table);
	}
	if (summary.total.unfinished)
		vector_push(&table->notes, table_text(table,
						      "Unfinished calls: %" PRIu64
						      ". They never return, as exit, or "
						      "had not when recording paused or ended.",
						      summary.total.unfinished));
	return NULL;
}

const struct view_ops syscalls_view = { .read = read_syscalls };
