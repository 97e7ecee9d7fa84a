/* What several formats ask of a job. */
#pragma once

#include "viewer/export/export.h"

typedef VECTOR(size_t) metric_list;

/* The job's metric and, unless the user named it, every other that is not zero. */
metric_list job_metrics(const struct export_job *job);
/* Whether an event adds to the metric that the user named. True if none was. */
bool job_wants_event(const struct export_job *job, const struct event_batch *batch, size_t row);
/* The command that was recorded, or else the experiment's path. Safe on a terminal. Free it. */
char *job_command(const struct experiment *experiment);
/* A check for the formats that cannot be without a metric. */
MUST_CHECK struct error *job_check_metrics(const struct export_job *job);

/* Frees an array that ends in NULL, and what it holds. */
void names_destroy(char **names);
DEFINE_AUTO(char *, names_destroy)
