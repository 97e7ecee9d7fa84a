/* Lists of samples, threads, LWPs or CPUs: [exps:]items[+[exps:]items]... */
#pragma once

#include "viewer/analysis/filter/intervals.h"
#include "viewer/reader/experiment.h"

enum selection_target {
	SELECT_SAMPLES,
	SELECT_THREADS,
	SELECT_LWPS,
	SELECT_CPUS,
	SELECTION_TARGET_COUNT,
};

/* "samples" and so on. */
extern const char *const selection_target_names[SELECTION_TARGET_COUNT];

/* *@ret has a set for each of @count experiments, which is empty if the list leaves it out. */
MUST_CHECK struct error *selection_list_parse(const char *text, size_t count, interval_set **ret);
/* Those that there are. The caller frees the set. */
interval_set selection_list_existing(const struct experiment *experiment,
				     enum selection_target target);
/* The part of @existing that is in @chosen. The caller frees the set. */
interval_set selection_list_common(const interval_set *existing, const interval_set *chosen);
