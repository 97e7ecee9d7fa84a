/*
 * The fields that have no column. Those known are of heap events: whether a block is a leak depends
 * on all that follows its allocation. It is worked out once, when it is first needed.
 */
#pragma once

#include "viewer/reader/batch.h"

struct derived;

struct derived *derived_create(const struct experiment *experiment);
void derived_destroy(struct derived *derived);

/* Until this has succeeded there are no leaks. False if the user cancelled. */
bool derived_find_leaks(struct derived *derived, struct experiment *experiment,
			struct data_file *file);
/* Whether any were found, and how many blocks were live at a gap in the events. NULL has none. */
bool derived_has_leaks(const struct derived *derived);
uint64_t derived_unknown_blocks(const struct derived *derived);

/* What events must be decoded with, if derived_fill() is to tell leaks. */
unsigned derived_needs(const struct derived *derived);
/* Give @batch its derived fields, valid until the next call: zeros, unless @tells_leaks. */
void derived_fill(struct derived *derived, struct event_batch *batch, bool tells_leaks);
/* The leaks as rows of totals that count no events: what batches filled with zeros leave out. */
void derived_deliver_totals(struct derived *derived, event_receiver *receive, void *context);
