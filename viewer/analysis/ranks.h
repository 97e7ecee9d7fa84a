/* The ranks of MPI jobs, and one clock for each job. */
#pragma once

#include "viewer/analysis/session.h"

/* Give each experiment its rank, and move the times of each job's to a common start. */
MUST_CHECK struct error *ranks_join(const experiment_list *experiments);
bool session_has_ranks(const struct session *session);
/* The size of the largest job, and how many different ranks are loaded. */
size_t ranks_count(const struct session *session, size_t *ret_loaded);
