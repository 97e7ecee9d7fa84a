/* Metrics summed by the value of an index object's expression. */
#pragma once

#include "viewer/analysis/filter/criteria.h"

struct index_entry {
	int64_t key;
	size_t experiment; /* the first that has it */
	uint64_t sums[];   /* by metric */
};

typedef VECTOR(struct index_entry *) index_entries;

/* Threads and samples are numbered in each experiment, and so are kept apart. */
MUST_CHECK struct error *index_sum(const struct session *session, const struct index_type *type,
				   index_entries *entries);
void index_entries_deinit(index_entries *entries);
