/* Each sample, which is the interval between two sample points, and what the process used in it. */
#include "config.h"

#include "viewer/views/sample_detail.h"

#include <inttypes.h>

#include "viewer/analysis/usage.h"
#include "viewer/views/view.h"

void sample_detail_add(const struct point *start, const struct point *end, struct table *table)
{
	/* Damage can take points away, and what is left then spans several samples. */
	if (end->number == start->number + 1)
		table_add_section(table, table_text(table, "Sample %" PRIu64, end->number));
	else
		table_add_section(table, table_text(table, "Samples %" PRIu64 " to %" PRIu64,
						    start->number + 1, end->number));
	if (*end->label)
		table_add_field(table, "Label", cell_of_text(table_text(table, "%s", end->label)));
	table_add_field(table, "Ended by", cell_of_text(point_cause_name(end->cause)));
	table_add_field(table, "Start time", cell_of_unit(UNIT_NANOSECONDS, start->time));
	table_add_field(table, "End time", cell_of_unit(UNIT_NANOSECONDS, end->time));
	table_add_field(table, "Duration",
			cell_of_unit(UNIT_NANOSECONDS, time_between(start, end)));
	for (size_t i = 0; i < USAGE_ITEM_COUNT; i++) {
		const struct usage_spec *spec = &usage_specs[i];
		uint64_t value;

		if (usage_between(start, end, i, &value))
			table_add_field(table, spec->title, cell_of_unit(spec->unit, value));
	}
}

static void fill(struct model *model, const struct view_request *request, struct table *table)
{
	table->style = TABLE_FIELDS;
	for (size_t i = 0; i < model->session->experiments.count; i++) {
		const struct experiment *experiment = model->session->experiments.items[i];
		const struct point *points = experiment->points.items;

		if (!view_wants_experiment(request, i))
			continue;
		table_add_section(table, table_text(table, "Experiment: %s", experiment->path));
		if (experiment->points.count < 2)
			table_add_section(table, "No samples");
		for (size_t end = 1; end < experiment->points.count; end++)
			sample_detail_add(&points[end - 1], &points[end], table);
	}
}

const struct view_ops sample_detail_view = { .fill = fill };
