/* Gives held samples their whole stack where the place of tracer is a debugger's. */
#pragma once

#include "collector/sources/deep/snapshot.h"
#include "collector/sources/process.h"
#include "collector/sources/ptrace/worker.h"

/*
 * Try one snapshot of @thread, on @worker, with @snapshot as room to work in. Returns the time that
 * this took from the thread.
 */
uint64_t preempter_visit(struct thread *thread, struct worker *worker, struct snapshot *snapshot);
