/* How many samples, threads, LWPs or CPUs each experiment has, and which are selected. */
#include "config.h"

#include <inttypes.h>

#include "viewer/views/filtering.h"

static const char *list_text(const interval_set *set, struct table *table)
{
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };

	vector_for_each (range, set) {
		buffer_printf(&text, "%s%" PRId64, text.size ? "," : "", range->first);
		if (range->last > range->first)
			buffer_printf(&text, "-%" PRId64, range->last);
	}
	return text.size ? table_text(table, "%s", buffer_string(&text)) : "none";
}

static void fill(const struct session *session, enum selection_target target, struct table *table)
{
	const interval_set *sets = session->criteria->lists[target].sets;

	table->style = TABLE_LIST;
	vector_push(&table->columns, (struct column){ "experiment", "Exp", "", false });
	vector_push(&table->columns, (struct column){ "selected", "Sel", "", false });
	vector_push(&table->columns, (struct column){ "total", "Total", "", false });
	for (size_t i = 0; i < session->experiments.count; i++) {
		interval_set all = selection_list_existing(session->experiments.items[i], target);
		const bool is_listed = sets && sets[i].count;
		interval_set chosen = selection_list_common(&all, is_listed ? &sets[i] : &all);
		struct cell *cells = table_add_row(table, (struct row){ .name = "" });
		uint64_t count = 0;

		vector_for_each (range, &all)
			count += (uint64_t)range->last - (uint64_t)range->first + 1;
		if (session->criteria->is_left_out[i])
			chosen.count = 0;
		cells[0] = cell_of_unit(UNIT_NUMBER, i + 1);
		cells[1] = cell_of_text(list_text(&chosen, table));
		cells[2] = cell_of_unit(UNIT_NUMBER, count);
		vector_deinit(&all);
		vector_deinit(&chosen);
	}
}

#define SELECTION_VIEW(name, target) \
	static void fill_##name(struct model *model, const struct view_request *request UNUSED, \
				struct table *table) \
	{ \
		fill(model->session, target, table); \
	} \
	const struct view_ops name = { .fill = fill_##name }

SELECTION_VIEW(sample_list_view, SELECT_SAMPLES);
SELECTION_VIEW(thread_list_view, SELECT_THREADS);
SELECTION_VIEW(lwp_list_view, SELECT_LWPS);
SELECTION_VIEW(cpu_list_view, SELECT_CPUS);
