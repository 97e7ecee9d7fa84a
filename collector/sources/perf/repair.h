/* Brings the collection back in line with /proc, after a time without news from the kernel. */
#pragma once

#include "collector/sources/collection.h"

/*
 * Catch up on threads, programs and mappings. /proc is ahead of the rings, so @drain is called to
 * let them tell what they can first.
 */
void perf_repair(struct collection *collection, void (*drain)(void *context), void *context);
