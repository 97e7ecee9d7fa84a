/* The metrics that can be shown, each with its total. Row N is the session's metric N. */
#include "config.h"

#include "viewer/views/measures.h"
#include "viewer/views/view.h"

static void fill(struct model *model, const struct view_request *request UNUSED,
		 struct table *table)
{
	int width = 0;

	table->title = "Available metrics:";
	vector_push(&table->columns, (struct column){ "total", "Total", "", false });
	vector_for_each (metric, &model->session->metrics)
		width = MAX(width, (int)strlen(metric->name));
	for (size_t i = 0; i < model->session->metrics.count; i++) {
		const struct metric *metric = &model->session->metrics.items[i];
		const char *name =
			table_text(table, "%-*s  %s", width, metric->name, metric->title);

		*table_add_row(table, (struct row){ .name = name }) =
			metric_cell(metric, metric_total(model, i));
	}
}

const struct view_ops metrics_view = { .needs_profile = true, .fill = fill };

static void fill_fields(struct model *model, const struct view_request *request UNUSED,
			struct table *table)
{
	table->style = TABLE_LIST;
	vector_push(&table->columns,
		    (struct column){ .key = "name", .heading = "Name", .unit = "" });
	vector_push(&table->columns,
		    (struct column){ .key = "title", .heading = "Title", .unit = "" });
	vector_push(&table->columns,
		    (struct column){ .key = "total", .heading = "Total", .unit = "" });
	vector_push(&table->columns,
		    (struct column){ .key = "unit", .heading = "Unit", .unit = "" });
	for (size_t i = 0; i < model->session->metrics.count; i++) {
		const struct metric *metric = &model->session->metrics.items[i];
		struct cell *cells = table_add_row(table, (struct row){ .name = "" });

		cells[0] = cell_of_text(table_text(table, "%s", metric->name));
		cells[1] = cell_of_text(table_text(table, "%s", metric->title));
		cells[2] = metric_cell(metric, metric_total(model, i));
		cells[3] = cell_of_text(metric->unit == UNIT_NANOSECONDS ? "s"
					: metric->unit == UNIT_BYTES	 ? "bytes"
									 : "");
	}
}

/* The same for other programs, with the name and the title apart. */
const struct view_ops metric_fields_view = { .needs_profile = true, .fill = fill_fields };
