/* One metric of a profile by function, and by call from one function to another. */
#pragma once

#include "viewer/analysis/profile.h"

struct function_value {
	uint64_t exclusive;
	uint64_t inclusive; /* an event counts once, however often the function is in its stack */
};

/* In a recursion only a function's innermost frame counts, so the two values can differ. */
struct arc {
	function_id caller, callee;
	uint64_t
		through; /* over all the places where the call is made: 0 only if no event has it */
	uint64_t for_callee; /* the callee's inclusive value that is due to this caller */
	uint64_t for_caller; /* the caller's inclusive value that is due to this callee */
};

typedef VECTOR(struct arc) arc_list;

/* By function id. The whole is also the exclusive value of <Total>. The caller frees it. */
struct function_value *calls_by_function(struct profile *profile, size_t metric);
/* Every metric of a profile has the same arcs, in the same order. */
arc_list calls_by_arc(struct profile *profile, size_t metric);
