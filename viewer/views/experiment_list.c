/* The experiments that are loaded. */
#include "config.h"

#include "viewer/analysis/filter/criteria.h"
#include "viewer/views/view.h"

static void fill(struct model *model, const struct view_request *request UNUSED,
		 struct table *table)
{
	table->style = TABLE_LIST;
	vector_push(&table->columns, (struct column){ .key = "id", .heading = "ID", .unit = "" });
	vector_push(&table->columns,
		    (struct column){ .key = "selected", .heading = "Sel", .unit = "" });
	vector_push(&table->columns, (struct column){ .key = "pid", .heading = "PID", .unit = "" });
	vector_push(&table->columns,
		    (struct column){ .key = "experiment", .heading = "Experiment", .unit = "" });
	for (size_t i = 0; i < model->session->experiments.count; i++) {
		const struct experiment *experiment = model->session->experiments.items[i];
		struct cell *cells = table_add_row(table, (struct row){ .name = "" });

		cells[0] = cell_of_unit(UNIT_NUMBER, i + 1);
		cells[1] = cell_of_text(model->session->criteria->is_left_out[i] ? "no" : "yes");
		cells[2] = cell_of_unit(UNIT_NUMBER, experiment->run.pid);
		cells[3] = cell_of_text(table_text(table, "%s", experiment->path));
	}
}

const struct view_ops experiment_list_view = { .fill = fill };
