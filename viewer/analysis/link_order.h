/* An order for a load object's functions that packs the code which ran into few pages. */
#pragma once

#include "viewer/analysis/profile.h"

/* What a linker can move: a function, or a part or copy that the compiler made of it. */
struct placed_code {
	text_list symbols; /* as the linker knows them; all have the same address */
	uint64_t size, value;
};

typedef VECTOR(struct placed_code) link_order;

/*
 * The named code of @object, a path or a file name, that is in a stack with a value in @metric.
 * The highest exclusive value per byte comes first. @profile must be `by_location`.
 */
MUST_CHECK struct error *link_order_build(struct profile *profile, size_t metric,
					  const char *object, link_order *order);
void link_order_deinit(link_order *order);
