/* SPDX-License-Identifier: MIT */
/* The stub's end of format/api_link.h. All of it is safe in a signal handler. */
#pragma once

#include <stdbool.h>

#include "collector/format/api_link.h"

extern __attribute__((visibility("hidden"))) struct api_link dwell_api_link;

static inline bool dwell_api_is_off(void)
{
	return __atomic_load_n(&dwell_api_link.invitation, __ATOMIC_RELAXED) ==
	       __atomic_load_n(&dwell_api_link.declined, __ATOMIC_RELAXED);
}

/* Returns when the agent has acted, or cannot. @parts may be NULL if all their sizes are 0. */
void dwell_api_send(struct api_request *request, const void *const parts[API_PART_COUNT]);
