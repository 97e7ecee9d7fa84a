/* Whether a timed and a counted run are of one build, and did the same work. */
#pragma once

#include "viewer/analysis/join.h"

/* @retired is what an instruction counter saw in the timed run, or 0. Adds the join's warnings. */
MUST_CHECK struct error *join_check(struct join *join, uint64_t retired);
