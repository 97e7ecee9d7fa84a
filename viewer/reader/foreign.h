/* What other tools wrote: folded stacks, which are read, and experiments, which are only named. */
#pragma once

#include "viewer/reader/events.h"

/* Whether @path is a file or a pipe that is not named like an experiment. */
bool foreign_is_folded(const char *path);
/* Fill a new @experiment from the folded stacks at its path. */
MUST_CHECK struct error *foreign_read_folded(struct experiment *experiment);
/* The events of such an experiment: one for each stack that has a value. */
void foreign_deliver(const struct experiment *experiment, event_receiver *receive, void *context);

/* An error that says whose it is if the directory at @path is another tool's experiment, or NULL.
 */
MUST_CHECK struct error *foreign_refuse_experiment(const char *path);
