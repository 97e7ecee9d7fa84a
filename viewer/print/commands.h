/* The commands of `dwell print`. A new one is a row in the table of commands.c. */
#pragma once

#include <stdio.h>

#include "viewer/views/view.h"

/* What commands act on, and the settings that they leave for later ones. */
struct printer {
	struct model *model;
	FILE *out;
	size_t limit;
	size_t reports;	 /* printed so far */
	bool has_echoed; /* a setting, since the last report */
};

enum command_argument {
	ARGUMENT_NONE,
	ARGUMENT_METRICS, /* optional */
	ARGUMENT_SORT,
	ARGUMENT_SWITCH,     /* `on` or `off` */
	ARGUMENT_FORM,	     /* of names */
	ARGUMENT_COUNT,	     /* optional */
	ARGUMENT_EXPERIMENT, /* optional: `all` or an id */
};

struct command {
	const char *name, *summary;
	enum command_argument argument;
	bool needs_no_experiment;
	const struct view_ops *view; /* of a report */
	/* @argument is NULL if it was left out. */
	struct error *(*run)(struct printer *printer, const struct command *command,
			     const char *argument);
};

/* By any unambiguous prefix, ignoring case. */
MUST_CHECK struct error *command_find(const char *word, const struct command **ret);
/* The report for someone who asked for none. */
MUST_CHECK struct error *command_top_functions(struct printer *printer);
