/* The commands that belong in .er.rc. They run before the experiments are loaded. */
#include "config.h"

#include "collector/base/text.h"
#include "viewer/print/commands.h"
#include "viewer/views/metric_spec.h"

static struct error *check_place(const struct printer *printer)
{
	return printer->is_in_defaults ? NULL : error_new("it belongs in .er.rc");
}

static struct error *add_keywords(const struct printer *printer, const char *spec,
				  struct buffer *list)
{
	struct error *err = check_place(printer) ?: metric_spec_check(spec);

	if (!err)
		buffer_printf(list, "%s:", spec);
	return err;
}

static struct error *run_dmetrics(struct printer *printer, const struct call *call)
{
	return add_keywords(printer, call->words[0], &printer->workspace.default_metrics);
}

static struct error *run_dsort(struct printer *printer, const struct call *call)
{
	return add_keywords(printer, call->words[0], &printer->workspace.default_sort);
}

static struct error *run_en_desc(struct printer *printer, const struct call *call)
{
	return check_place(printer)
		       ?: workspace_choose_descendants(&printer->workspace, call->words[0]);
}

static struct error *run_tabs(struct printer *printer, const struct call *call)
{
	const bool is_usual = text_equal(call->command->name, "tabs");

	string_replace(&printer->workspace.tabs[is_usual ? TABS_USUAL : TABS_THREADS],
		       call->words[0]);
	return NULL;
}

static const struct command commands[] = {
	{ "dmetrics", "SPEC", "the default columns", ARGUMENT_WORD, .needs_no_experiment = true,
	  .is_default = true, .run = run_dmetrics },
	{ "dsort", "SPEC", "the default order", ARGUMENT_WORD, .needs_no_experiment = true,
	  .is_default = true, .run = run_dsort },
	{ "en_desc", "on|off|=REGEX", "which descendants are loaded", ARGUMENT_TEXT,
	  .needs_no_experiment = true, .is_default = true, .run = run_en_desc },
	{ "tabs", "VIEW:...", "the tabs of dwell view", ARGUMENT_TEXT, .needs_no_experiment = true,
	  .is_default = true, .run = run_tabs },
	{ "rtabs", "VIEW:...", "those of dwell view --tha", ARGUMENT_TEXT,
	  .needs_no_experiment = true, .is_default = true, .run = run_tabs },
};

const struct command_topic defaults_topic = COMMAND_TOPIC("For .er.rc", commands);
