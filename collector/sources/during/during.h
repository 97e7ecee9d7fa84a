/* The setting `during` in a collection: one finder, and a sieve for each process. */
#pragma once

#include "collector/sources/collection.h"
#include "collector/sources/during/finder.h"

/* Takes over @finder, which is NULL to keep all events again. None may be waiting. */
void during_aim(struct collection *collection, struct finder *finder);
void during_destroy(struct during *during);

/* These do nothing where the setting has never been in force. */

/* @process has just got its writer. */
void during_enrol(struct process *process);
/* If events of @process are waiting, take over its writer and @end, and close it later. */
bool during_defer_close(struct process *process, struct record *end);
/* Pass on the events that can be judged by now. Never waits. */
void during_serve(struct collection *collection);
bool during_is_busy(const struct collection *collection);
/* Wait until all have been judged. No source is drained meanwhile. */
void during_settle(struct collection *collection);
void during_warn_if_unmatched(struct collection *collection);
