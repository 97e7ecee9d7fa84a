/* The columns of reports, and their order. */
#include "config.h"

#include <strings.h>

#include "viewer/print/commands.h"
#include "viewer/views/measures.h"
#include "viewer/views/metric_spec.h"

static void echo_metrics(struct printer *printer, bool with_columns)
{
	AUTO_DEINIT(buffer_deinit) struct buffer columns = { 0 }, sort = { 0 };
	AUTO_DEINIT(table_deinit) struct table texts = { 0 };

	metric_spec_of_columns(printer->model, &columns);
	metric_spec_of_sort(printer->model, &sort);
	if (with_columns)
		printer_echo(printer, "Current metrics: %s", buffer_string(&columns));
	printer_echo(printer, "Current Sort Metric: %s ( %s )",
		     measures_sort_title(printer->model, false, &texts), buffer_string(&sort));
}

/* One script serves experiments with different data, so a metric that is not there is no mistake.
 */
static struct error *set_recorded(struct printer *printer, const char *spec,
				  struct error *(*set)(struct model *, const char *))
{
	AUTO_DEINIT(buffer_deinit) struct buffer lacking = { 0 }, others = { 0 };
	const bool has_metric = metric_spec_split(printer->model->session, spec, &lacking, &others);
	struct error *err =
		has_metric || !lacking.size ? set(printer->model, buffer_string(&others)) : NULL;

	if (!err && lacking.size)
		printer_warn(printer, error_new("the experiment has no data for %s; %s",
						buffer_string(&lacking),
						has_metric ? "the other columns are shown"
							   : "the setting stays as it was"));
	return err;
}

static struct error *run_metrics(struct printer *printer, const struct call *call)
{
	const char *spec = call->words[0];
	struct error *err = NULL;

	if (spec && strcasecmp(spec, "default") == 0)
		workspace_reset_metrics(&printer->workspace, printer->model);
	else if (spec)
		err = set_recorded(printer, spec, metric_spec_set_columns);
	if (!err)
		echo_metrics(printer, true);
	return err;
}

static void show_sort(struct printer *printer)
{
	echo_metrics(printer, false);
}

static struct error *run_sort(struct printer *printer, const struct call *call)
{
	struct error *err = set_recorded(printer, call->words[0], metric_spec_set_sort);

	if (!err)
		echo_metrics(printer, false);
	return err;
}

static struct error *list_metrics(struct printer *printer)
{
	return printer_view(printer,
			    printer->mode == PRINT_TEXT ? &metrics_view : &metric_fields_view,
			    &(struct view_request){ 0 });
}

static struct error *run_metric_list(struct printer *printer, const struct call *call UNUSED)
{
	echo_metrics(printer, true);
	return list_metrics(printer);
}

static struct error *run_cmetrics(struct printer *printer, const struct call *call)
{
	struct error *err = call->words[0] ? metric_spec_check(call->words[0]) : NULL;

	if (!err)
		printer_echo(printer, "Callers and callees follow 'metrics' and 'sort'");
	return err;
}

/* The columns as another kind of report has them, and then what there is to choose from. */
static struct error *list_flavor(struct printer *printer, enum flavor flavor)
{
	AUTO_DEINIT(buffer_deinit) struct buffer spec = { 0 };
	measure_list measures = measures_attributed(printer->model);

	vector_for_each (measure, &measures) {
		measure->flavor = flavor;
		metric_spec_format(printer->model, measure, &spec);
		buffer_append_byte(&spec, ':');
	}
	vector_deinit(&measures);
	printer_echo(printer, "Current metrics: %sname", buffer_string(&spec));
	return list_metrics(printer);
}

static struct error *run_cmetric_list(struct printer *printer, const struct call *call UNUSED)
{
	return list_flavor(printer, FLAVOR_ATTRIBUTED);
}

static struct error *run_indx_metric_list(struct printer *printer, const struct call *call UNUSED)
{
	return list_flavor(printer, FLAVOR_EXCLUSIVE);
}

static const struct command commands[] = {
	{ "metrics", "[SPEC]", "later columns, such as total or e.user:i%lock",
	  ARGUMENT_OPTIONAL_WORD, .run = run_metrics },
	{ "sort", "SPEC", "later order, such as i.total or name; -SPEC reverses", ARGUMENT_SORT,
	  .run = run_sort, .show = show_sort },
	{ "metric_list", "", "the metrics that there are, with their totals",
	  .run = run_metric_list },
	{ "cmetric_list", "", "the same for callers and callees", .run = run_cmetric_list },
	{ "indx_metric_list", "", "the same for index objects", .run = run_indx_metric_list },
	{ "cmetrics", "[SPEC]", NULL, ARGUMENT_OPTIONAL_WORD, .run = run_cmetrics },
	{ "csort", "SPEC", NULL, ARGUMENT_SORT, .run = run_cmetrics },
};

const struct command_topic metrics_topic = COMMAND_TOPIC("Metrics", commands);
