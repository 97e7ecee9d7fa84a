/* The epochs that are loaded, and what raw counts are to be read with. */
#include "config.h"

#include <time.h>

#include "collector/base/clock.h"
#include "collector/base/file.h"
#include "collector/base/text.h"
#include "viewer/views/flat.h"

static const char *epoch_name(const struct experiment *experiment, struct table *table)
{
	const char *name = path_base(experiment->path);
	const size_t suffix =
		text_ends_with(name, EXPERIMENT_SUFFIX) ? strlen(EXPERIMENT_SUFFIX) : 0;

	return table_text(table, "%.*s", (int)(strlen(name) - suffix), name);
}

static const char *start_of(const struct experiment *experiment, struct table *table)
{
	const time_t start = (time_t)(experiment->run.epoch / NS_PER_SECOND);
	char text[sizeof("YYYY-MM-DD HH:MM:SS")];
	struct tm parts;

	return start && gmtime_r(&start, &parts) && strftime(text, sizeof(text), "%F %T", &parts)
		       ? table_text(table, "%s", text)
		       : "";
}

static void fill(struct model *model, const struct view_request *request UNUSED,
		 struct table *table)
{
	static const char *const states[] = {
		[EXPERIMENT_COMPLETE] = "complete",
		[EXPERIMENT_LIVE] = "live",
		[EXPERIMENT_CUT_SHORT] = "cut short",
	};
	static const struct column columns[] = {
		{ "epoch", "Epoch", "", false },       { "start", "Start (GMT)", "", false },
		{ "duration", "Duration", "", false }, { "samples", "Samples", "", false },
		{ "state", "State", "", false },
	};
	struct cell *cells = NULL;

	table->style = TABLE_LIST;
	table_add_columns(table, columns, ARRAY_SIZE(columns));
	vector_for_each (item, &model->session->experiments) {
		const struct experiment *experiment = *item;

		if (cells && experiment->is_descendant) {
			cells[3].number += experiment->quality[QUALITY_SAMPLES];
			continue;
		}
		cells = table_add_row(table, (struct row){ .name = "" });
		cells[0] = cell_of_text(epoch_name(experiment, table));
		cells[1] = cell_of_text(start_of(experiment, table));
		cells[2] = cell_of_unit(UNIT_NANOSECONDS, experiment->last_time);
		cells[3] = cell_of_unit(UNIT_NUMBER, experiment->quality[QUALITY_SAMPLES]);
		cells[4] = cell_of_text(states[experiment->state]);
	}
}

const struct view_ops epoch_list_view = { .fill = fill };

static void describe_epochs(const struct session *session, struct table *table, struct buffer *out)
{
	const struct experiment *first = session->experiments.items[0], *last = first;
	const char *interval = experiment_setting(first, "profile timer");
	size_t count = 0;

	vector_for_each (experiment, &session->experiments) {
		count += !(*experiment)->is_descendant;
		last = (*experiment)->is_descendant ? last : *experiment;
	}
	buffer_printf(out, "\n  Epoch:     %s", epoch_name(first, table));
	if (count > 1)
		buffer_printf(out, " to %s, %zu in all", epoch_name(last, table), count);
	if (*first->run.system)
		buffer_printf(out, "\n  Platform:  %s",
			      table_text(table, "%s %s, on %s", first->run.system,
					 first->run.machine, first->run.host));
	if (interval)
		buffer_printf(out, "\n  Interval:  %s", table_text(table, "%s", interval));
}

const char *flat_describe(const struct session *session, const struct map *modules,
			  struct table *table)
{
	AUTO_DEINIT(map_deinit) struct map described = { 0 };
	struct buffer out = { 0 };

	buffer_append_string(&out, "Counts by address");
	describe_epochs(session, table, &out);
	for (size_t i = 0; i < session->experiments.count; i++) {
		for (size_t j = 1; j < session->experiments.items[i]->objects.count; j++) {
			const struct module *module = session->modules.items[i][j];
			const struct load_object *object = symbols_object(module);

			if (map_find(modules, (uintptr_t)module) &&
			    !map_insert(&described, (uintptr_t)module)->value++)
				buffer_printf(
					&out, "\n  Image:     %s%s%s",
					table_text(table, "%s",
						   *object->path ? object->path : GENERATED_PATH),
					*object->build_id ? ", build ID " : "", object->build_id);
		}
	}
	vector_push(&table->strings, buffer_take_string(&out));
	return vector_last(&table->strings);
}
