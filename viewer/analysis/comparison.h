/* Experiments side by side. A side is what the user named: a group, or a founder and its family. */
#pragma once

#include "viewer/analysis/sites.h"

struct side {
	const char *name;
	size_t first_experiment, experiment_count;
	struct profile *profile, *sample_profile; /* the second counts the samples in the first */
	struct sites *values, *samples;		  /* set by comparison_sum() */
};

struct comparison {
	const struct session *session;
	VECTOR(struct side) sides; /* the first is the base */
	function_id *matches;	   /* as from match_functions() */
};

/* One value of each side. */
struct quantity {
	site_id entry;
	size_t metric;
	bool is_inclusive;
};

bool comparison_has_sides(const struct session *session);
/* A number that is higher the later the last side that loaded @module comes. */
size_t comparison_last_side(const struct session *session, const struct module *module);

MUST_CHECK struct error *comparison_create(const struct session *session, bool by_location,
					   struct comparison **ret);
void comparison_destroy(struct comparison *comparison);
DEFINE_AUTO(struct comparison, comparison_destroy)

/* The entry that a node other than the root counts for. Entry 0 is <Total>. */
typedef site_id entry_finder(void *context, const struct node *node);

/* Divide the profiles into entries. The rest needs this first. */
void comparison_sum(struct comparison *comparison, entry_finder *find, void *context);

bool comparison_has_metric(const struct comparison *comparison, size_t side, size_t metric);
uint64_t comparison_value(const struct comparison *comparison, size_t side,
			  struct quantity quantity);
/* Whether  is counted in full, so that it has no noise. */
bool comparison_is_exact(const struct session *session, size_t metric);
/* Whether the side differs from the base by more than sampling noise. */
bool comparison_differs(const struct comparison *comparison, size_t side, struct quantity quantity);
