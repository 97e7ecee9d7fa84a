/* Finds the instruction that most likely caused each stall. */
#pragma once

#include "viewer/analysis/stalls.h"

bool blame_is_division(const struct machine_op *operation);
/* What one execution is likely to take, going by the counts alone. Above 0. */
double blame_usual_cycles(const struct timed_function *function, uint32_t index);
/* Set the cause and the culprit of each instruction that has a stall. */
void blame_stalls(struct timed_function *function);
