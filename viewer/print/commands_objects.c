/* Load objects, and how much of each the reports show. */
#include "config.h"

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "viewer/print/commands.h"
#include "viewer/print/nearest.h"

static struct error *check_name(const text_list *paths, const char *name)
{
	struct nearest nearest = { .wanted = name };

	if (text_equal(name, ALL_OBJECTS))
		return NULL;
	vector_for_each (path, paths) {
		if (object_is_called(*path, name))
			return NULL;
		nearest_offer(&nearest, path_base(*path));
	}
	if (nearest.name)
		return error_new("no load object '%s' was recorded; did you mean '%s'?", name,
				 nearest.name);
	return error_new("no load object '%s' was recorded; object_list names them", name);
}

/* The names point into @text. */
static text_list split_names(char *text)
{
	text_list names = { 0 };

	while (text) {
		char *name = strsep(&text, ",");

		name += strspn(name, " \t");
		for (size_t end = strlen(name); end && strchr(" \t", name[end - 1]);)
			name[--end] = '\0';
		if (*name)
			vector_push(&names, name);
	}
	return names;
}

/* Defaults, and settings made for earlier experiments, may well name objects that these lack. */
static struct error *check_names(const struct printer *printer, const text_list *names)
{
	if (printer->is_quiet)
		return NULL;
	text_list paths = object_paths(printer->model->session);
	struct error *err = NULL;

	for (size_t i = 0; !err && i < names->count; i++)
		err = check_name(&paths, names->items[i]);
	vector_deinit(&paths);
	return err;
}

static struct error *set_state(struct printer *printer, const struct call *call,
			       enum object_state state, bool hides_others)
{
	struct object_rules *rules = &printer->model->session->objects;
	AUTO_FREE char *text = xstrdup(call->words[0]);
	text_list names = split_names(text);
	struct error *err = names.count
				    ? check_names(printer, &names)
				    : error_new("give load objects with commas between, or 'all'");

	if (!err) {
		if (hides_others)
			object_rules_add(rules, ALL_OBJECTS, OBJECT_HIDE, call->rank);
		vector_for_each (name, &names)
			object_rules_add(rules, *name, state, call->rank);
		model_unload(printer->model);
	}
	vector_deinit(&names);
	return err;
}

static struct error *run_show(struct printer *printer, const struct call *call)
{
	return set_state(printer, call, OBJECT_SHOW, false);
}

static struct error *run_hide(struct printer *printer, const struct call *call)
{
	return set_state(printer, call, OBJECT_HIDE, false);
}

static struct error *run_api(struct printer *printer, const struct call *call)
{
	return set_state(printer, call, OBJECT_API, false);
}

static struct error *run_select(struct printer *printer, const struct call *call)
{
	return set_state(printer, call, OBJECT_SHOW, true);
}

static struct error *run_default(struct printer *printer, const struct call *call)
{
	(void)call;
	object_rules_reset(&printer->model->session->objects);
	model_unload(printer->model);
	return NULL;
}

static const struct command commands[] = {
	{ "objects", "", "the time in each executable and library, with warnings",
	  .view = &objects_view, .run = command_run_view },
	{ "object_list", "", "each load object and its state", .view = &object_list_view,
	  .run = command_run_view },
	{ "object_show", "OBJECT,...", "show their functions", ARGUMENT_TEXT, .is_default = true,
	  .run = run_show },
	{ "object_hide", "OBJECT,...", "fold the functions of each into one row", ARGUMENT_TEXT,
	  .is_default = true, .run = run_hide },
	{ "object_api", "OBJECT,...", "show only the functions by which they are entered",
	  ARGUMENT_TEXT, .is_default = true, .run = run_api },
	{ "object_select", "OBJECT,...", "show these and hide all others", ARGUMENT_TEXT,
	  .run = run_select },
	{ "objects_default", "", "go back to the states at the start", .run = run_default },
};

const struct command_topic objects_topic = COMMAND_TOPIC("Load objects", commands);
