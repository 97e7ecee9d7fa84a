/* A function that a page holds on to while the model changes. */
#pragma once

#include "viewer/views/model.h"

struct kept_function {
	function_id id;
	char *name; /* NULL if none is kept */
};

struct kept_function function_keep(const struct model *model, function_id id);
/* Its id in @model, or that of <Total> if the model does not have it. */
function_id kept_function_find(struct kept_function *kept, const struct model *model);

/* @wanted, unless that is <Total>; then the function with the most of the sort metric. */
function_id function_or_hottest(struct model *model, function_id wanted);
