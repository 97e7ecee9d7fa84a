/* Tells the agent of code before a stack refers to it, since it may be gone when that is read. */
#pragma once

#include "collector/runtime/trace/lane.h"

/* See to it that the agent knows what is mapped at @address, if /proc tells. */
void reported_cover(struct lane *lane, uint64_t address);
