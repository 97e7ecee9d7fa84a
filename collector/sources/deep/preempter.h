/* Gives held samples their whole stack where the place of tracer is a debugger's. */
#pragma once

#include "collector/sources/collection.h"
#include "collector/sources/ptrace/worker.h"

/*
 * Try for a snapshot of one of the threads @deep, which hold samples and are at least one.
 * Returns the time that this took from each CPU that they use, on average.
 */
uint64_t preempter_visit(struct collection *collection, const pid_list *deep,
			 struct worker *worker);
