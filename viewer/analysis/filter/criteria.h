/*
 * What the user has said about which events count and how to group them: the filter, the
 * selections and the index objects. A change that fails leaves everything as it was.
 */
#pragma once

#include "collector/base/buffer.h"
#include "viewer/analysis/data/memory_types.h"
#include "viewer/analysis/filter/call_paths.h"
#include "viewer/analysis/filter/labels.h"
#include "viewer/analysis/filter/program.h"
#include "viewer/analysis/filter/selection_list.h"

enum builtin_index {
	INDEX_THREADS,
	INDEX_CPUS,
	INDEX_SAMPLES,
	INDEX_SECONDS,
	INDEX_PROCESSES,
	INDEX_EXPERIMENTS,
	INDEX_OPENMP_REGIONS,
	INDEX_OPENMP_TASKS,
	INDEX_RANKS,
	BUILTIN_INDEX_COUNT,
};

struct index_type {
	char *name, *expression;
};

/* The filter and the selections compiled together, and perhaps an expression to group by. */
struct query {
	struct program program;
	bool is_compiled, has_condition, has_key;
	uint32_t condition, key;
};

struct criteria {
	char *filter; /* or NULL */
	struct {
		char *text;	    /* NULL for all */
		interval_set *sets; /* by experiment; an empty one takes all */
	} lists[SELECTION_TARGET_COUNT];
	bool *is_left_out;		   /* by experiment */
	VECTOR(struct index_type) indexes; /* the built-in ones first */
	memory_type_list memory_types;
	char *unmatched; /* a warning that a pattern in the last expression matches nothing */

	/* Made on demand. */
	struct query query;
	struct call_paths *paths;
	struct data_space *data_space;
	struct constructs *constructs;
	struct label_list *labels; /* by experiment */
};

/* Once the session has its experiments. */
void criteria_init(struct session *session);
void criteria_deinit(struct session *session);
/* Call this when the functions that stacks stand for, or their names, change. */
void criteria_forget_functions(const struct session *session);

/* Blank @text lifts the filter, and so does one that is always true. */
MUST_CHECK struct error *criteria_set_filter(struct session *session, const char *text);
MUST_CHECK struct error *criteria_select(struct session *session, enum selection_target target,
					 const char *text);
bool criteria_has_selections(const struct session *session);
/* The filter and the selections in words, or NULL if every event counts. The caller frees it. */
char *criteria_summary(const struct session *session);
/* What is doubtful about the expression given last, or NULL. The caller frees it. */
char *criteria_take_warning(struct session *session);

const struct index_type *criteria_find_index(const struct session *session, const char *name);
/* Refuse a name for a new index or memory object, if it is malformed or has a meaning. */
MUST_CHECK struct error *criteria_check_name(const struct session *session, const char *name);
MUST_CHECK struct error *criteria_define_index(struct session *session, const char *name,
					       const char *expression);
/* Fills `labels`. */
MUST_CHECK struct error *criteria_load_labels(const struct session *session);

/* @key may be NULL. */
MUST_CHECK struct error *query_compile(struct query *query, const struct session *session,
				       const char *key);
void query_deinit(struct query *query);
