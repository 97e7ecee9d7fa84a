/* For engines that are not told of new mappings: notices from a stack that ours are out of date. */
#pragma once

#include "collector/sources/process.h"
#include "collector/unwind/unwinder.h"

/* Returns whether the mappings were read again, so that the walk should be repeated. */
bool freshness_check(struct process *process, const struct unwind_result *walk);
