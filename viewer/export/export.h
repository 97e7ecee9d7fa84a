/* Other tools' formats. A new one is a file and a row in the table of export.c. */
#pragma once

#include <stdio.h>

#include "viewer/analysis/profile.h"

struct export_job {
	FILE *out;
	struct profile *profile;
	size_t metric;
	bool is_metric_named; /* by the user; otherwise a format may hold more than this one */
	const char *filter;   /* the expression in force, or NULL */
};

struct export_format {
	const char *name, *summary;
	bool by_location, maps_stacks; /* as in struct selection */
	bool is_binary;
	/* Optional. Refuses a job before its output is opened. */
	struct error *(*check)(const struct export_job *job);
	/* The caller looks for errors of the stream. */
	struct error *(*write)(const struct export_job *job);
};

extern const struct export_format folded_format, pprof_format, trace_format, flamegraph_format,
	callgrind_format, raw_format;

/* `dwell export`; argv[0] is its name. */
MUST_CHECK struct error *export_main(const char *program, int argc, char **argv);
