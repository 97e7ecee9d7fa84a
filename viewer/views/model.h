/* What views are made from: the data, the user's choice of columns and order, and cached sums. */
#pragma once

#include "viewer/analysis/ratios.h"
#include "viewer/views/table.h"

enum flavor {
	FLAVOR_EXCLUSIVE,
	FLAVOR_INCLUSIVE,
	FLAVOR_ATTRIBUTED,
};

enum compare_mode {
	COMPARE_OFF,
	COMPARE_ON,
	COMPARE_DELTA,
	COMPARE_RATIO,
};

/* One keyword of a metric list, such as `e.%totalcpu`. */
struct measure {
	size_t metric;
	enum flavor flavor;
	bool shows_value, shows_percent;
};

typedef VECTOR(struct measure) measure_list;
typedef VECTOR(function_id) function_list;

enum static_metric {
	STATIC_NAME,
	STATIC_SIZE,
	STATIC_ADDRESS,
	STATIC_COUNT,
};

struct statics {
	bool is_shown[STATIC_COUNT];
	enum static_metric sort; /* when no measure gives the order */
};

struct model {
	struct session *session;
	measure_list measures;
	size_t sort; /* an index into `measures`; one past the last sorts by name */
	bool is_reversed;
	struct statics statics;
	enum compare_mode compare;
	double clock_rate;	/* in Hz, to turn times into cycles; 0 for what was recorded */
	function_list fragment; /* the stack fragment, from the outermost function in */

	/* Set by model_load_profile(). */
	struct profile *profile;
	struct function_value **values; /* by metric, on demand */
	arc_list *arcs;			/* the same */
	char **labels;			/* by function */
	struct profile *located;	/* set by model_load_locations() */

	struct heap_summary *heaps; /* by experiment; set by heap_load() */
};

/* Opens the session, and starts with the columns that its metrics ask for. */
MUST_CHECK struct error *model_open(const text_list *paths, struct model **ret);
MUST_CHECK struct error *model_open_chosen(const text_list *paths,
					   const struct experiment_choice *choice,
					   struct model **ret);
void model_destroy(struct model *model);
DEFINE_AUTO(struct model, model_destroy)
/* Back to those columns, sorted by the first. */
void model_reset_measures(struct model *model);

/* After a change of the columns: a ratio has no percentage, and its parts are there, if hidden. */
void model_complete_ratios(struct model *model);

/* Count inlined functions as part of their callers, or not. The profile must be loaded again. */
void model_fold_inlines(struct model *model, bool folds);
/* The profile must be loaded again after these too. */
void model_set_naming(struct model *model, struct naming naming);
void model_set_view_mode(struct model *model, enum view_mode mode);
/* And after a change of the filter or the selections, which the caller has made. */
void model_events_changed(struct model *model);

/* Drop the sums, after a change to what they are made from. */
void model_unload(struct model *model);
void model_forget_heaps(struct model *model);
/* Load the profile, and another with a node for each address. */
MUST_CHECK struct error *model_load_locations(struct model *model);

/* Everything below needs this first. It does nothing the second time. */
MUST_CHECK struct error *model_load_profile(struct model *model);

/* NULL for a function that was first met after the profile was made. */
const char *model_label(const struct model *model, function_id function);
const struct function_value *model_values(struct model *model, size_t metric);
const arc_list *model_arcs(struct model *model, size_t metric);
uint64_t model_value(struct model *model, const struct measure *measure, function_id function);

/* An entry to be put in the user's order, by its value in the sort metric or by its name. */
struct ranked {
	uint64_t value, tie_break;
	function_id function;
	uint32_t item; /* the caller's */
};

typedef VECTOR(struct ranked) ranking;

/* The measure that gives the order, or the first one if names do. NULL if there are none. */
const struct measure *model_order_measure(const struct model *model);
/* The same for what needs values that add up, such as a tree: for a ratio, its weight. */
const struct measure *model_sort_measure(const struct model *model);
void model_rank(const struct model *model, ranking *entries);
/* <Total>, then the functions that have a value in some column, in order. */
function_list model_functions(struct model *model);
