/* Divides a clock event among the things that its thread did in that time. */
#pragma once

#include "collector/sources/openmp/team.h"

struct share {
	const struct context *context;
	enum openmp_state state;
	stack_id stack; /* to be stored */
	uint64_t amount;
};

typedef VECTOR(struct share) share_list;

/* In both, @member has a phase. This is for an event that has no duration, and has no `amount`. */
struct share share_at(struct team *team, struct member *member, uint64_t time, stack_id stack);
/* Replaces the contents of @shares, whose amounts add up to the event's duration. */
void shares_of(struct team *team, struct member *member, const struct event *clock,
	       share_list *shares);
