#include "config.h"

#include "viewer/tui/choosers.h"

#include "collector/base/file.h"
#include "viewer/tui/menu.h"
#include "viewer/views/measures.h"
#include "viewer/views/metric_spec.h"
#include "viewer/views/plain_rows.h"

static bool is_shown(const struct model *model, size_t metric, enum flavor flavor)
{
	vector_for_each (measure, &model->measures)
		if (measure->metric == metric && measure->flavor == flavor &&
		    (measure->shows_value || measure->shows_percent))
			return true;
	return false;
}

static void list_metrics(const struct model *model, struct menu *menu)
{
	AUTO_DEINIT(buffer_deinit) struct buffer total = { 0 };

	menu_clear(menu);
	for (size_t i = 0; i < model->session->metrics.count; i++) {
		const struct metric *metric = &model->session->metrics.items[i];
		AUTO_FREE char *label =
			xasprintf("[%c%c] %s", is_shown(model, i, FLAVOR_EXCLUSIVE) ? 'e' : ' ',
				  is_shown(model, i, FLAVOR_INCLUSIVE) ? 'i' : ' ', metric->title);

		total.size = 0;
		if (model->profile && metric_total(model, i)) {
			const struct cell cell = metric_cell(metric, metric_total(model, i));

			plain_value(&cell, &total);
		}
		AUTO_FREE char *detail = xasprintf("%16s  %s", buffer_string(&total), metric->name);
		menu_add(menu, label, detail);
	}
}

/* With the other columns and the order as they are, if there are any. */
static void set_flavors(struct app *app, size_t metric, bool exclusive, bool inclusive)
{
	const struct model *model = app_model(app);
	AUTO_DEINIT(buffer_deinit) struct buffer spec = { 0 }, order = { 0 };
	const struct measure *sort = model_order_measure(model);

	if (sort && sort->metric != metric)
		metric_spec_of_sort(model, &order);
	vector_for_each (measure, &model->measures) {
		if (measure->metric == metric)
			continue;
		metric_spec_format(model, measure, &spec);
		buffer_append_byte(&spec, ':');
	}
	if (exclusive || inclusive)
		buffer_printf(&spec, "%s%s.%%%s:", exclusive ? "e" : "", inclusive ? "i" : "",
			      model->session->metrics.items[metric].name);
	if (!spec.size)
		return;
	buffer_append_string(&spec, "name");
	if (app_set(app, "metrics", buffer_string(&spec)) && order.size)
		app_set(app, "sort", buffer_string(&order));
}

static size_t suggested_metric(const struct model *model)
{
	AUTO_FREE char *waiting = model->profile ? quality_waiting_note(model) : NULL;
	const int total = waiting ? session_find_metric(model->session, WAITING_METRIC) : -1;
	const struct measure *sort = model_sort_measure(model);

	return total >= 0 ? (size_t)total : sort ? sort->metric : 0;
}

void choose_metrics(struct app *app)
{
	static const struct key_help keys[] = {
		{ "Enter", "", "only this" }, { "Space", "", "add or remove" },
		{ "e", "", "excl." },	      { "i", "", "incl." },
		{ "d", "", "defaults" },      { 0 },
	};
	AUTO_DEINIT(menu_deinit) struct menu menu = { .title = "Metrics", .keys = keys };
	int key;

	menu.cursor = suggested_metric(app_model(app));
	do {
		const struct model *model = app_model(app);

		list_metrics(model, &menu);
		key = menu_run(app, &menu);

		const bool exclusive = is_shown(model, menu.cursor, FLAVOR_EXCLUSIVE);
		const bool inclusive = is_shown(model, menu.cursor, FLAVOR_INCLUSIVE);
		if (key == ' ')
			set_flavors(app, menu.cursor, !exclusive && !inclusive,
				    !exclusive && !inclusive);
		else if (key == 'e' || key == 'i')
			set_flavors(app, menu.cursor, exclusive != (key == 'e'),
				    inclusive != (key == 'i'));
		else if (key == 'd')
			app_set(app, "metrics", "default");
	} while (key != INPUT_ENTER && key != INPUT_ESCAPE && key != 'm');
	if (key != INPUT_ENTER)
		return;

	AUTO_FREE char *spec =
		xasprintf("ei.%%%s", app_model(app)->session->metrics.items[menu.cursor].name);
	app_set(app, "metrics", spec);
}

void choose_order(struct app *app)
{
	const struct model *model = app_model(app);
	const size_t count = model->measures.count;
	AUTO_DEINIT(menu_deinit) struct menu menu = { .title = "Sort by" };
	AUTO_DEINIT(buffer_deinit) struct buffer keyword = { 0 };

	vector_for_each (measure, &model->measures) {
		AUTO_FREE char *label =
			xasprintf("%s %s", flavor_title(measure->flavor),
				  model->session->metrics.items[measure->metric].title);

		menu_add(&menu, label, NULL);
	}
	menu_add(&menu, "Name", NULL);
	/* `s Enter` then steps through the columns. */
	menu.cursor = (model->sort + 1) % (count + 1);
	if (menu_run(app, &menu) != INPUT_ENTER)
		return;
	if (menu.cursor < count)
		metric_spec_format(model, &model->measures.items[menu.cursor], &keyword);
	app_set(app, "sort", keyword.size ? buffer_string(&keyword) : "name");
}

void reverse_order(struct app *app)
{
	AUTO_DEINIT(buffer_deinit) struct buffer order = { 0 };

	buffer_append_byte(&order, '-');
	metric_spec_of_sort(app_model(app), &order);
	app_set(app, "sort", buffer_string(&order) + (app_model(app)->is_reversed ? 2 : 0));
}

static const struct {
	const char *label, *command;
} object_states[] = {
	[OBJECT_SHOW] = { "show", "object_show" },
	[OBJECT_HIDE] = { "hide", "object_hide" },
	[OBJECT_API] = { "API ", "object_api" },
};

void choose_objects(struct app *app)
{
	static const struct key_help keys[] = {
		{ "Space", "", "show, hide, entry points only" },
		{ "o", "", "only this" },
		{ "d", "", "defaults" },
		{ 0 },
	};
	const struct session *session = app_model(app)->session;
	AUTO_DEINIT(menu_deinit) struct menu menu = { .title = "Load objects", .keys = keys };
	text_list paths = object_paths(session);

	for (;;) {
		menu_clear(&menu);
		vector_for_each (path, &paths) {
			AUTO_FREE char *label = xasprintf(
				"[%s] %s",
				object_states[object_rules_state(&session->objects, *path)].label,
				path_base(*path));

			menu_add(&menu, label, *path);
		}

		const int key = menu_run(app, &menu);
		if (key == INPUT_ESCAPE)
			break;

		const char *path = paths.items[menu.cursor];
		const size_t next = (object_rules_state(&session->objects, path) + 1) %
				    ARRAY_SIZE(object_states);
		if ((key == ' ' || key == INPUT_ENTER || key == 'o') &&
		    !app_set(app, key == 'o' ? "object_select" : object_states[next].command, path))
			break;
		if (key == 'd')
			app_set(app, "objects_default", NULL);
	}
	vector_deinit(&paths);
}
