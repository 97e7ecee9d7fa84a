/* How many samples each experiment has. */
#include "config.h"

#include <inttypes.h>

#include "viewer/views/view.h"

static void fill(struct model *model, const struct view_request *request UNUSED,
		 struct table *table)
{
	table->style = TABLE_LIST;
	vector_push(&table->columns, (struct column){ "experiment", "Exp", "", false });
	vector_push(&table->columns, (struct column){ "selected", "Sel", "", false });
	vector_push(&table->columns, (struct column){ "total", "Total", "", false });
	for (size_t i = 0; i < model->session->experiments.count; i++) {
		const struct experiment *experiment = model->session->experiments.items[i];
		const uint64_t count =
			experiment->points.count ? vector_last(&experiment->points).number : 0;
		const char *selected = count > 1 ? table_text(table, "1-%" PRIu64, count)
				       : count	 ? "1"
						 : "none";
		struct cell *cells = table_add_row(table, (struct row){ .name = "" });

		cells[0] = cell_of_unit(UNIT_NUMBER, i + 1);
		cells[1] = cell_of_text(selected);
		cells[2] = cell_of_unit(UNIT_NUMBER, count);
	}
}

const struct view_ops sample_list_view = { .fill = fill };
