/* From what the user typed to a function. */
#pragma once

#include "viewer/views/model.h"

/*
 * @name is a function as any report shows it, its symbol, or its name without the parameters.
 * @choice, which may be NULL, picks among several by their number from 1 or by a 0x address, and is
 * ignored if there is only one. The error lists the candidates, or suggests the nearest name.
 * If there is none, errnum is ENOENT. Loads the profile.
 */
MUST_CHECK struct error *resolve_function(struct model *model, const char *name, const char *choice,
					  function_id *ret);
/* The same, but when comparing, no @choice means the function of the last side that has one. */
MUST_CHECK struct error *resolve_latest_function(struct model *model, const char *name,
						 const char *choice, function_id *ret);
