/* A set of integers, as ranges. All zeroes is the empty set. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "collector/base/vector.h"

struct interval {
	int64_t first, last;
};

typedef VECTOR(struct interval) interval_set;

/* Sort and join the ranges that were pushed. Needed before a set is searched. */
void intervals_settle(interval_set *set);
bool intervals_contain(const interval_set *set, int64_t value);
/* Free an array of @count sets, or NULL. */
void intervals_destroy_all(interval_set *sets, size_t count);
