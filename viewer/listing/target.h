/* From a name to what a listing shows. */
#pragma once

#include "viewer/analysis/session.h"
#include "viewer/listing/code_map.h"

typedef VECTOR(struct listing_target) target_list;

MUST_CHECK struct error *target_of_function(struct symbols *symbols, function_id id,
					    struct listing_target *ret);
/*
 * A source file by the end of its path, or else a function that need never have run. @choice, which
 * may be NULL, is the number of one of several. With none at all, errnum is ENOENT.
 */
MUST_CHECK struct error *target_find(const struct session *session, const char *name,
				     const char *choice, struct listing_target *ret);
/* Show the function's code from the file that ends in @name, such as a header. */
MUST_CHECK struct error *target_set_context(struct symbols *symbols, struct listing_target *target,
					    const char *name);
/* Each function of @module once, by address. */
target_list targets_of_module(struct symbols *symbols, struct module *module);
/* Cut `function"file"` in two. Returns the file, or NULL if @name has none. */
const char *target_split_context(char *name);
