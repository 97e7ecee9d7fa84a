#include "config.h"

#include "viewer/export/job.h"

#include <strings.h>

#include "collector/base/text.h"

metric_list job_metrics(const struct export_job *job)
{
	const struct profile *profile = job->profile;
	metric_list metrics = { 0 };

	vector_push(&metrics, job->metric);
	for (size_t i = 0; !job->is_metric_named && i < profile->session->metrics.count; i++)
		if (i != job->metric && profile->totals[i])
			vector_push(&metrics, i);
	return metrics;
}

bool job_wants_event(const struct export_job *job, const struct event_batch *batch, size_t row)
{
	if (!job->is_metric_named)
		return true;
	const char *name = job->profile->session->metrics.items[job->metric].name;
	const uint64_t class = batch->classes ? batch->classes[row] : 0;

	vector_for_each (metric, &batch->kind->metrics)
		if ((metric->classes >> class & 1) && strcasecmp(metric->name, name) == 0)
			return metric->field == METRIC_COUNTS_EVENTS ||
			       batch->fields[metric->field][row];
	return false;
}

char *job_command(const struct experiment *experiment)
{
	AUTO_DEINIT(buffer_deinit) struct buffer command = { 0 };

	vector_for_each (argument, &experiment->run.arguments) {
		text_append_shell_word(&command, *argument);
		buffer_append_byte(&command, ' ');
	}
	if (!command.size)
		return text_printable(experiment->path);
	command.size--;
	return text_printable(buffer_string(&command));
}

struct error *job_check_metrics(const struct export_job *job)
{
	return job->profile->session->metrics.count
		       ? NULL
		       : error_new("the experiment has no metrics: it recorded no events");
}

void names_destroy(char **names)
{
	for (char **name = names; *name; name++)
		free(*name);
	free(names);
}
