/* The commands that only .er.rc may have. They run before the experiments are loaded. */
#include "config.h"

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

static const struct command commands[] = {
	{ "dmetrics", "SPEC", "the default columns", ARGUMENT_WORD, .needs_no_experiment = true,
	  .is_default = true, .run = run_dmetrics },
	{ "dsort", "SPEC", "the default order", ARGUMENT_WORD, .needs_no_experiment = true,
	  .is_default = true, .run = run_dsort },
	{ "en_desc", "on|off|=REGEX", "which descendants are loaded", ARGUMENT_TEXT,
	  .needs_no_experiment = true, .is_default = true, .run = run_en_desc },
};

const struct command_topic defaults_topic = COMMAND_TOPIC("Only in .er.rc", commands);
