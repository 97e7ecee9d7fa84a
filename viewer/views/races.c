#include "config.h"

#include "viewer/views/races.h"

#include <inttypes.h>

#include "collector/base/text.h"
#include "viewer/analysis/races.h"
#include "viewer/views/stack_rows.h"

static const char *const type_words[RACE_TYPE_COUNT] = { "read", "write", "atomic read",
							 "atomic write", "allocation" };

static const char *variable_of(struct table *table, struct races *races,
			       const struct race_trace *trace)
{
	AUTO_FREE char *name = races_variable(races, trace);

	return table_text(table, "%s", name);
}

static void add_title(const struct races *races, struct table *table)
{
	const char *detector = NULL;
	uint64_t reports = 0;

	vector_for_each (race, &races->list)
		reports += race->reports;
	vector_for_each (experiment, &races->names.session->experiments)
		vector_for_each (setting, &(*experiment)->settings)
			if (text_equal(setting->name, "tha detector"))
				detector = !detector || text_equal(detector, setting->value)
						   ? setting->value
						   : "several detectors";
	table->title = table_text(table, "Data races: %zu, from %" PRIu64 " report%s by %s",
				  races->list.count, reports, reports == 1 ? "" : "s",
				  detector ?: "a detector");
	if (reports && detector && text_equal(detector, "Helgrind"))
		vector_push(
			&table->notes,
			"Helgrind takes atomic loads and stores for plain ones, so code that relies on them has false alarms.");
}

static void list_race(struct table *table, struct races *races, const struct race *race)
{
	const struct race_trace *trace = &race->traces.items[0];
	struct cell *cells = table_add_row(table, (struct row){ .name = "" });

	cells[0] = cell_of_unit(UNIT_NUMBER, race->number);
	cells[1] = cell_of_text(variable_of(table, races, trace));
	for (size_t i = 0; i < 2; i++) {
		const struct race_access *access = &trace->parts[i];

		cells[2 + 2 * i] =
			cell_of_text(access->is_known ? type_words[access->type] : "unknown");
		cells[3 + 2 * i] =
			cell_of_text(stack_brief_place(table, races->names.placer, access->node));
	}
	cells[6] = cell_of_unit(UNIT_NUMBER, race->traces.count);
}

static struct error *read_list(struct model *model, const struct view_request *request,
			       struct table *table)
{
	static const char *const columns[][2] = {
		{ "id", "ID" },		{ "variable", "Variable" }, { "access1", "Access 1" },
		{ "at1", "At" },	{ "access2", "Access 2" },  { "at2", "At" },
		{ "traces", "Traces" },
	};
	AUTO_DEINIT(races_deinit) struct races races = { 0 };
	struct error *err = races_read(model->session, &races);

	if (err)
		return err;
	table->style = TABLE_LIST;
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		vector_push(&table->columns,
			    (struct column){ columns[i][0], columns[i][1], "", false });

	const size_t shown = view_limit(request, races.list.count, table);
	for (size_t i = 0; i < shown; i++)
		list_race(table, &races, &races.list.items[i]);
	add_title(&races, table);
	return NULL;
}

static void add_part(struct table *table, const struct races *races, const struct race_trace *trace,
		     enum race_part part)
{
	const struct experiment *experiment =
		races->names.session->experiments.items[trace->experiment];
	const struct race_access *access = &trace->parts[part];
	const struct stored_thread *thread = experiment_thread(experiment, access->thread);
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };

	if (part == RACE_BLOCK && !access->is_known)
		return;
	if (part == RACE_BLOCK)
		buffer_append_string(&text, "The block was allocated");
	else
		buffer_append_string(&text, part == RACE_LATER ? RACE_FIRST_ACCESS
							       : RACE_SECOND_ACCESS "earlier ");
	if (part != RACE_BLOCK && access->is_known)
		buffer_printf(&text, "%s of %" PRIu64 " byte%s", type_words[access->type],
			      access->size, access->size == 1 ? "" : "s");
	if (thread)
		buffer_printf(&text, " by thread %" PRIu64, access->thread);
	if (thread && thread->tid)
		buffer_printf(&text, " (LWP %" PRIu64 ")", thread->tid);
	if (access->node == ROOT_NODE)
		buffer_printf(&text, "%s; the detector has not kept the stack",
			      access->is_known ? "" : "access");
	stack_rows_add_stack(table, races->names.placer, access->node,
			     table_text(table, "%s", buffer_string(&text)));
}

static void add_detail(struct table *table, struct races *races, const struct race *race,
		       text_list *filters)
{
	const struct placer *placer = races->names.placer;
	const struct race_trace *first = &race->traces.items[0];
	AUTO_DEINIT(buffer_deinit) struct buffer filter = { 0 };
	struct cell *cells = stack_rows_add_entry(
		table, placer, ROOT_NODE,
		table_text(table, "Race #%zu on %s, at %s and %s", race->number,
			   variable_of(table, races, first),
			   stack_brief_place(table, placer, first->parts[RACE_LATER].node),
			   stack_brief_place(table, placer, first->parts[RACE_EARLIER].node)));

	cells[0] = cell_of_unit(UNIT_NUMBER, race->traces.count);
	cells[1] = cell_of_unit(UNIT_NUMBER, race->reports);
	vector_for_each (trace, &race->traces)
		buffer_printf(&filter, "%s(RID == %" PRIu64 " && EXPID == %zu)",
			      filter.size ? " || " : "", trace->stored_id, trace->experiment + 1);
	vector_extend(filters, table->rows.count - 1);
	vector_push(filters, table_text(table, "%s", buffer_string(&filter)));
	vector_for_each (trace, &race->traces) {
		if (race->traces.count > 1)
			stack_rows_add_stack(table, placer, ROOT_NODE,
					     table_text(table, "Trace %td, on %s",
							trace - first + 1,
							variable_of(table, races, trace)));
		for (enum race_part part = 0; part < RACE_PART_COUNT; part++)
			add_part(table, races, trace, part);
	}
}

struct error *races_build(struct model *model, const struct view_request *request,
			  struct table *table, text_list *filters)
{
	AUTO_DEINIT(races_deinit) struct races races = { 0 };
	struct error *err = races_read(model->session, &races);

	if (err)
		return err;
	stack_rows_add_column(table, "traces", "Traces", UNIT_NUMBER);
	stack_rows_add_column(table, "reports", "Reports", UNIT_NUMBER);

	const size_t shown =
		request->entry ? races.list.count : view_limit(request, races.list.count, table);
	for (size_t i = 0; i < shown; i++)
		if (!request->entry || request->entry == races.list.items[i].number)
			add_detail(table, &races, &races.list.items[i], filters);
	if (request->entry && !table->rows.count)
		return error_new("there is no race %zu; `races` lists them", request->entry);
	add_title(&races, table);
	return NULL;
}

static struct error *read_details(struct model *model, const struct view_request *request,
				  struct table *table)
{
	text_list filters = { 0 };
	struct error *err = races_build(model, request, table, &filters);

	vector_deinit(&filters);
	return err;
}

const struct view_ops race_list_view = { .read = read_list };
const struct view_ops race_detail_view = { .read = read_details };
