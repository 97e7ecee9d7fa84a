/* The columns of reports, and their order. */
#include "config.h"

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

static struct error *run_metrics(struct printer *printer, const struct call *call)
{
	const char *spec = call->words[0];
	struct error *err = spec ? metric_spec_set_columns(printer->model, spec) : NULL;

	if (!err)
		echo_metrics(printer, true);
	return err;
}

static struct error *run_sort(struct printer *printer, const struct call *call)
{
	const char *spec = call->words[0];
	struct error *err = spec ? metric_spec_set_sort(printer->model, spec)
				 : error_new("give a metric, such as i.totalcpu, or name");

	if (!err)
		echo_metrics(printer, false);
	return err;
}

static struct error *run_metric_list(struct printer *printer, const struct call *call)
{
	echo_metrics(printer, true);
	return command_run_view(printer, call);
}

static const struct command commands[] = {
	{ "metrics", "[SPEC]", "later columns, such as total or e.user:i%lock",
	  ARGUMENT_OPTIONAL_WORD, .run = run_metrics },
	{ "sort", "SPEC", "later order, such as i.total or name; -SPEC reverses", ARGUMENT_SORT,
	  .run = run_sort },
	{ "metric_list", "", "the metrics that there are, with their totals", .view = &metrics_view,
	  .run = run_metric_list },
};

const struct command_topic metrics_topic = COMMAND_TOPIC("Metrics", commands);
