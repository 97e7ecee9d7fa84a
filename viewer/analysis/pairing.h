/* Which timed experiments go with which counted ones. */
#pragma once

#include "viewer/analysis/session.h"

/* Two stretches of the session's experiments. Those of the wrong sort in them are passed over. */
struct pairing {
	const char *name;
	size_t first_timed, timed_count, first_counted, counted_count;
};

typedef VECTOR(struct pairing) pairing_list;

bool experiment_is_counted(const struct experiment *experiment);
/* Its cycle counter, or else its clock, or NULL if it sampled neither. */
const struct kind *experiment_timing(const struct experiment *experiment);

/* Whether there are experiments of both sorts. */
bool pairing_is_possible(const struct session *session);
/* How many of the names that the user gave are of timed experiments. */
size_t pairing_side_count(const struct session *session);
/*
 * One of everything, or with @by_side one for each timed name: with the count experiment of the
 * same rank, or with the only one. The error says how to record what is missing.
 */
MUST_CHECK struct error *pairings_find(const struct session *session, bool by_side,
				       pairing_list *ret);
