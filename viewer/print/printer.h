/* What commands act on, the settings that they leave for later ones, and their way out. */
#pragma once

#include <stdio.h>

#include "viewer/listing/settings.h"
#include "viewer/print/modes.h"
#include "viewer/print/workspace.h"
#include "viewer/views/place.h"
#include "viewer/views/view.h"

struct printer {
	struct model *model;
	FILE *out;
	size_t limit;
	size_t reports;	 /* printed so far */
	bool has_echoed; /* a setting, since the last report */

	struct workspace workspace;
	struct listing_settings listings;
	place_list places; /* these two are for flat profiles */
	double keep;
	double cutoff; /* for blocks, in percent */

	enum print_mode mode;
	char delimiter;
	char *out_path;	      /* NULL for a standard stream */
	bool is_after_report; /* in this output */
	bool has_html_head;   /* the same */
	bool is_quiet;	      /* settings are not confirmed */
	bool echoes_aside;    /* they are, on standard error, since a program reads the output */
	bool hides_echoes;    /* they are not, since the analyzer shows their effect */

	const char *program, *command; /* the names of what is running */
	size_t commands, failures;     /* run and reported so far */
	size_t nesting;		       /* of scripts */
	bool is_abandoned;	       /* every script that is running */
	bool is_done;		       /* after `quit` */
	bool has_prompt, is_in_defaults;
};

/* Print a report in the print mode, with the quality of its data. */
void printer_table(struct printer *printer, const struct table *table);
/* Build the view and print it. */
MUST_CHECK struct error *printer_view(struct printer *printer, const struct view_ops *view,
				      const struct view_request *request);
/* The stream for a report that is no table, such as a graph. */
FILE *printer_begin_report(struct printer *printer);
/* Confirm a setting in one line, without its newline. It stays out of CSV, JSON and HTML. */
PRINTF_LIKE(2, 3) void printer_echo(struct printer *printer, const char *format, ...);
/* The report for someone who asked for none. */
MUST_CHECK struct error *printer_top_functions(struct printer *printer, bool with_overview);
/* Report and destroy an error, or NULL, that later commands survive. The exit status tells. */
void printer_fail(struct printer *printer, struct error *err);
/* The same for one that leaves the status alone. */
void printer_warn(struct printer *printer, struct error *err);
/* Finish the output file, if there is one, and go back to standard output. */
MUST_CHECK struct error *printer_close(struct printer *printer);
/* Destroy the model, if there is one, perhaps after telling what was wrong with its data. */
void printer_close_model(struct printer *printer, bool tells_problems);
/* Release everything. If anything failed, the error has no text: it has been reported. */
MUST_CHECK struct error *printer_finish(struct printer *printer);
