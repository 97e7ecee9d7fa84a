/* From what the user names to experiments: groups, descendants, and the newest one here. */
#pragma once

#include "viewer/reader/experiment.h"

typedef VECTOR(struct experiment *) experiment_list;

/* Append the experiment, the members of the group, or the epochs, each before its descendants. */
MUST_CHECK struct error *experiments_load(experiment_list *list, const char *path);
void experiments_deinit(experiment_list *list);

/* The name of the experiment in the current directory that was written last. */
MUST_CHECK struct error *experiments_find_newest(char **ret);
