/* The experiments that the user named, with the symbols and metrics that they share. */
#pragma once

#include "viewer/analysis/objects.h"
#include "viewer/analysis/view_mode.h"
#include "viewer/reader/load.h"
#include "viewer/symbols/naming.h"

/* Metrics of one name are one metric, whichever experiments have them. */
struct metric {
	const char *name, *title;
	enum unit unit;
	unsigned flags; /* enum metric_flag */
	bool is_counter;
	bool is_ratio;	 /* see ratios.h */
	size_t parts[2]; /* its dividend and divisor */
	size_t weight;	 /* the part that stands in for it where values must add up */
};

struct session {
	experiment_list experiments;
	VECTOR(struct module **) modules; /* by experiment, then by object */
	VECTOR(struct metric) metrics;
	struct symbols *symbols;
	struct naming naming;
	struct object_rules objects; /* for later profiles */
	struct criteria *criteria;   /* the filter and the selections: see filter/criteria.h */
	enum view_mode view_mode;    /* for later profiles */
	bool folds_inlines; /* later profiles have only the frames that were on the stack */
};

struct experiment_choice {
	bool (*is_wanted)(const void *context, const struct experiment *experiment);
	const void *context;
};

/* With no @paths, the newest experiment in the current directory is opened. */
MUST_CHECK struct error *session_open(const text_list *paths, struct session **ret);
/* The same with only some of them. NULL chooses all. */
MUST_CHECK struct error *session_open_chosen(const text_list *paths,
					     const struct experiment_choice *choice,
					     struct session **ret);
void session_destroy(struct session *session);
DEFINE_AUTO(struct session, session_destroy)

/* The index of a metric, or -1. Case is ignored. */
int session_find_metric(const struct session *session, const char *name);
/* The error for a name that it does not find, which lists the metrics that there are. */
MUST_CHECK struct error *session_unknown_metric(const struct session *session, const char *name);

/* Print what is wrong or missing on standard error. Damage is returned as an error as well. */
MUST_CHECK struct error *session_report_problems(const struct session *session,
						 const char *program);
