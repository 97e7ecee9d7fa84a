/*
 * One counter at work in a collection. It writes the samples, and keeps their sum in line with the
 * kernel's own count: what no sample stands for goes to the founder's <Unattributed>.
 */
#pragma once

#include "collector/control/counters/check.h"
#include "collector/sources/collection.h"

struct meter;

/* @counter is checked, and one of @count that share the locked memory. */
MUST_CHECK struct error *meter_open(struct collection *collection, const struct counter *counter,
				    size_t count, struct meter **ret);
void meter_close(struct meter *meter);
void meter_enable(struct meter *meter, bool enable);
/* After the rings have been read. */
void meter_serve(struct meter *meter);
/* Give the experiment of @process the metric and its caveats, also if it has no samples. */
void meter_describe(struct meter *meter, struct process *process);
