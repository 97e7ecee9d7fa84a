/* Commands that compare runs, and that hand a profile to Graphviz or a linker. */
#include "config.h"

#include <strings.h>

#include "collector/base/text.h"
#include "viewer/print/callgraph.h"
#include "viewer/print/commands.h"
#include "viewer/print/mapfile.h"

static const char *const modes[] = {
	[COMPARE_OFF] = "off",
	[COMPARE_ON] = "on",
	[COMPARE_DELTA] = "delta",
	[COMPARE_RATIO] = "ratio",
};

static void show_compare(struct printer *printer)
{
	printer_echo(printer, "Comparison: %s", modes[printer->model->compare]);
}

static struct error *run_compare(struct printer *printer, const struct call *call)
{
	for (size_t i = 0; i < ARRAY_SIZE(modes); i++) {
		if (strcasecmp(call->words[0], modes[i]) == 0) {
			printer->model->compare = i;
			return NULL;
		}
	}
	return error_new("give off, on, delta or ratio, not '%s'", call->words[0]);
}

static struct error *require_metric(const struct model *model)
{
	return model_sort_measure(model) ? NULL : error_new("there is no metric to go by");
}

static struct error *run_callgraph(struct printer *printer, const struct call *call UNUSED)
{
	struct error *err;

	if ((err = require_metric(printer->model)) || (err = model_load_profile(printer->model)))
		return err;
	callgraph_print(printer_begin_report(printer), printer->model, printer->limit);
	return NULL;
}

static struct error *run_mapfile(struct printer *printer, const struct call *call)
{
	struct model *model = printer->model;
	const char *object = call->words[0], *path = call->words[1];
	AUTO_DEINIT(link_order_deinit) link_order order = { 0 };
	struct error *err;

	if ((err = require_metric(model)) || (err = model_load_locations(model)) ||
	    (err = link_order_build(model->located, model_sort_measure(model)->metric, object,
				    &order)))
		return err;
	if (text_equal(path, "-"))
		mapfile_print(printer_begin_report(printer), &order);
	else if (!(err = mapfile_write(path, &order)))
		fprintf(printer_begin_report(printer), "Functions in the mapfile: %zu\n",
			order.count);
	return err;
}

static const struct command commands[] = {
	{ "compare", "MODE", "experiments side by side: on, delta, ratio or off", ARGUMENT_WORD,
	  .is_default = true, .run = run_compare, .show = show_compare },
	{ "callgraph", "", "functions and their calls, as Graphviz DOT", .run = run_callgraph },
	{ "mapfile", "OBJECT FILE", "write a function order for lld or gold", ARGUMENT_TWO_WORDS,
	  .run = run_mapfile },
};

const struct command_topic tuning_topic = COMMAND_TOPIC("Tuning", commands);
