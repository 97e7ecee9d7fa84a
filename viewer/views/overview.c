/* What was run, and the total of each metric: the first thing to look at. */
#include "config.h"

#include "collector/base/text.h"
#include "collector/format/kind_count.h"
#include "viewer/views/heap.h"
#include "viewer/views/measures.h"

enum {
	HOT_PERCENT = 10, /* of the largest time */
	LISTED_EXPERIMENTS = 10,
};

static void add_experiment(const struct experiment *experiment, struct table *table)
{
	AUTO_DEINIT(buffer_deinit) struct buffer command = { 0 };

	vector_for_each (argument, &experiment->run.arguments) {
		if (command.size)
			buffer_append_byte(&command, ' ');
		text_append_shell_word(&command, *argument);
	}
	table_add_field(table, "Experiment",
			cell_of_text(table_text(table, "%s", experiment->path)));
	if (command.size)
		table_add_field(table, "Target",
				cell_of_text(table_text(table, "%s", buffer_string(&command))));
	if (!experiment_setting(experiment, COUNT_SETTING))
		table_add_field(table, "Duration",
				cell_of_unit(UNIT_NANOSECONDS,
					     experiment->last_time - experiment->run.start_time));
}

static void add_experiments(const struct session *session, struct table *table)
{
	size_t founders = 0;

	table_add_section(table, "Experiments:");
	vector_for_each (experiment, &session->experiments)
		if (!(*experiment)->is_descendant && founders++ < LISTED_EXPERIMENTS)
			add_experiment(*experiment, table);
	if (founders > LISTED_EXPERIMENTS)
		table_add_field(table, "Others",
				cell_of_unit(UNIT_NUMBER, founders - LISTED_EXPERIMENTS));
	if (founders < session->experiments.count)
		table_add_field(table, "Descendants",
				cell_of_unit(UNIT_NUMBER, session->experiments.count - founders));
}

static bool is_shown(const struct model *model, size_t metric)
{
	vector_for_each (measure, &model->measures)
		if (measure->metric == metric && (measure->shows_value || measure->shows_percent))
			return true;
	return false;
}

static struct error *read_overview(struct model *model, const struct view_request *request UNUSED,
				   struct table *table)
{
	const struct metric *metrics = model->session->metrics.items;
	const size_t count = model->session->metrics.count;
	const uint64_t *totals = model->profile->totals;
	uint64_t longest = 0;

	table->style = TABLE_FIELDS;
	add_experiments(model->session, table);
	table_add_section(table, "Metrics ([X] shown, * hot):");
	for (size_t i = 0; i < count; i++)
		if (metrics[i].unit == UNIT_NANOSECONDS)
			longest = MAX(longest, totals[i]);
	for (size_t i = 0; i < count; i++) {
		const bool is_hot = metrics[i].unit == UNIT_NANOSECONDS && totals[i] &&
				    totals[i] >= longest / 100 * HOT_PERCENT;

		if (metric_total(model, i) || (is_shown(model, i) && !metrics[i].is_ratio))
			table_add_field(
				table,
				table_text(table, "[%c]%c%s (%s)", is_shown(model, i) ? 'X' : ' ',
					   is_hot ? '*' : ' ', metrics[i].title, metrics[i].name),
				metric_cell(&metrics[i], metric_total(model, i)));
	}
	return heap_add_overview(model, table);
}

const struct view_ops overview_view = { .needs_profile = true, .read = read_overview };
