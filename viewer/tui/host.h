/*
 * What the analyzer needs from the program around it. Every setting is made by a command of
 * `dwell print`, so that the two cannot disagree and settings outlive a reload.
 */
#pragma once

#include <stdio.h>

#include "collector/base/buffer.h"
#include "viewer/listing/settings.h"
#include "viewer/views/model.h"

struct host {
	/* Any of the functions may replace the model. `generation` then changes. */
	struct model *model;
	unsigned generation;
	struct listing_settings *listings;
	const char *tabs; /* the names of the pages that get one, between colons; NULL for all */
	bool has_quit;
	const char *breakpoint_file; /* that GDB reads when we end; NULL outside GDB */

	/* Run a command that makes a setting. @word may be NULL. */
	struct error *(*set)(struct host *host, const char *command, const char *word,
			     struct buffer *warnings);
	/* Run a line as typed. Reports and warnings go to @output. */
	struct error *(*run_line)(struct host *host, const char *line, struct buffer *output);
	/* Read the experiments again. */
	struct error *(*reload)(struct host *host, struct buffer *output);
	/* Run a `collector` subcommand in the recording of @experiment. @word may be NULL. */
	struct error *(*control)(const char *experiment, const char *subcommand, const char *word);
	/* Write @table, unless it is NULL, and the quality of the data, as `dwell print` would. */
	void (*write_report)(struct host *host, const struct table *table, FILE *out);
	/* Add the names of the commands that start with @text. */
	void (*complete)(const char *text, text_list *names);
};
