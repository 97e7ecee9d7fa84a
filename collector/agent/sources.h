/* Which event sources a collection has at work: a clock engine, and those that the settings ask
 * for. */
#pragma once

#include "collector/sources/source.h"

/* Call sources_stop also after an error. */
MUST_CHECK struct error *sources_start(struct collection *collection);
void sources_stop(struct collection *collection);

/* Add the descriptors to wait for, and return the time at which to stop waiting. */
uint64_t sources_watch(struct collection *collection, poll_list *list);
void sources_drain(struct collection *collection);
/* After a change of the settings or of the pause: this also starts and stops sources. */
MUST_CHECK struct error *sources_follow(struct collection *collection);
/* The signal that has just stopped the target, if only we as its tracer heard of it; or 0. */
int sources_take_job_stop(struct collection *collection);
