/* Which functions of different builds are the same function. */
#pragma once

#include "viewer/analysis/profile.h"

/*
 * By function id: the first function in @profiles that it matches, which may be itself. A function
 * that is in none of them has TOTAL_FUNCTION. The caller frees it.
 */
function_id *match_functions(struct symbols *symbols, struct profile *const *profiles,
			     size_t count);
/*
 * The line of the function's heading if that is in a file called @file, else 0. Lines are matched
 * by their distance from it, which edits elsewhere in the file do not change.
 */
uint32_t match_heading(struct symbols *symbols, function_id function, const char *file);
