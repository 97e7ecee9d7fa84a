/* The name that someone most likely meant by one that does not exist. */
#pragma once

#include <stddef.h>

struct nearest {
	const char *wanted;
	const char *name; /* the best offer so far, or NULL while none is close */
	size_t distance;
};

void nearest_offer(struct nearest *nearest, const char *name);
