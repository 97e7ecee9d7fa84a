/* The reports of functions, and how functions are named. */
#include "config.h"

#include <strings.h>

#include "viewer/print/commands.h"
#include "viewer/views/calltree.h"

static struct error *run_inlines(struct printer *printer, const struct call *call)
{
	const char *word = call->words[0];

	if (strcasecmp(word, "on") != 0 && strcasecmp(word, "off") != 0)
		return error_new("give 'on' or 'off'");
	model_fold_inlines(printer->model, strcasecmp(word, "off") == 0);
	return NULL;
}

static struct error *run_name(struct printer *printer, const struct call *call)
{
	struct naming naming = { 0 };
	struct error *err = naming_parse(call->words[0], &naming);

	if (!err)
		model_set_naming(printer->model, naming);
	return err;
}

static struct error *run_viewmode(struct printer *printer, const struct call *call)
{
	enum view_mode mode = VIEW_USER;
	struct error *err = view_mode_parse(call->words[0], &mode);

	if (!err)
		model_set_view_mode(printer->model, mode);
	return err;
}

static void show_viewmode(struct printer *printer)
{
	printer_echo(printer, "View mode: %s", view_mode_names[printer->model->session->view_mode]);
}

static void show_inlines(struct printer *printer)
{
	printer_echo(printer, "Inlined functions: %s",
		     printer->model->session->folds_inlines ? "off" : "on");
}

static void show_name(struct printer *printer)
{
	const struct naming *naming = &printer->model->session->naming;

	printer_echo(printer, "Names: %s:%s", naming_forms[naming->form],
		     naming->shows_object ? "soname" : "nosoname");
}

static const struct command commands[] = {
	{ "functions", "", "the time in and beneath each function", .view = &functions_view,
	  .run = command_run_view },
	{ "callers-callees", "", "for each function, who calls it and what it calls",
	  .view = &callers_view, .run = command_run_view },
	{ "calltree", "", "the tree of calls from <Total> down", .view = &calltree_view,
	  .run = command_run_view },
	{ "bottom-up", "", "the tree from each leaf up through its callers",
	  .view = &bottom_up_view, .run = command_run_view },
	{ "rcalltree", "", "calltree with recursion folded", .view = &folded_calltree_view,
	  .run = command_run_view },
	{ "rbottom-up", "", "bottom-up with recursion folded", .view = &folded_bottom_up_view,
	  .run = command_run_view },
	{ "inlines", "on|off", "off counts inlined functions as part of their callers",
	  ARGUMENT_WORD, .is_default = true, .run = run_inlines, .show = show_inlines },
	{ "name", "FORM", "long, short or mangled names; add :soname for objects", ARGUMENT_WORD,
	  .is_default = true, .run = run_name, .show = show_name },
	{ "viewmode", "MODE", "user, expert or machine stacks, for OpenMP and Java", ARGUMENT_WORD,
	  .is_default = true, .run = run_viewmode, .show = show_viewmode },
};

const struct command_topic profile_topic = COMMAND_TOPIC("Functions", commands);
