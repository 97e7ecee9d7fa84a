/*
 * Stands between one process and its writer, and passes on the events beneath a function. While it
 * is not known where that is in some load object, events wait here, in their order.
 */
#pragma once

#include "collector/sources/during/finder.h"
#include "collector/sources/process.h"

struct sieve *sieve_create(struct process *process);
void sieve_destroy(struct sieve *sieve);

/* No events may be waiting. Without a @finder, all pass from now on. */
void sieve_aim(struct sieve *sieve, struct finder *finder);
void sieve_add(struct sieve *sieve, const struct kind_spec *kind, const struct event *event);
/* The finder has news. */
void sieve_release(struct sieve *sieve);
bool sieve_has_waiting(const struct sieve *sieve);

/* Take the writer from a process that has ended, and @end, its last record. */
void sieve_inherit(struct sieve *sieve, struct record *end);
/* After that, once no events are waiting: close the experiment. */
void sieve_finish(struct sieve *sieve);
