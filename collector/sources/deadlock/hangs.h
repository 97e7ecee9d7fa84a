/* Finds actual deadlocks from outside: threads that are blocked on what each other holds. */
#pragma once

#include "collector/sources/source.h"

extern const struct source_ops hang_source;

/* Look at every process now. A deadlock is stored by the second look in a row that sees it. */
void hangs_look(struct collection *collection);
