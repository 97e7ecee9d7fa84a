/* The moments at which a program's value may change in the course of one event. */
#pragma once

#include "viewer/analysis/filter/criteria.h"

struct cuts {
	bool depends_on_time;
	VECTOR(int64_t) moments; /* in order */
	VECTOR(int64_t) periods; /* their multiples are cuts too */
	int64_t from, until;	 /* the last answer: no cut lies between these */
};

struct cuts cuts_of(const struct query *query, const struct session *session, size_t experiment);
void cuts_deinit(struct cuts *cuts);
int64_t cuts_search_(struct cuts *cuts, int64_t time);

/* The first cut after @time, or INT64_MAX. */
static inline int64_t cuts_next(struct cuts *cuts, int64_t time)
{
	return time >= cuts->from && time < cuts->until ? cuts->until : cuts_search_(cuts, time);
}
