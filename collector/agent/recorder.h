/* An open experiment at work: its event sources, and what happens by the clock. */
#pragma once

#include "collector/sources/source.h"

struct recorder;

/* What the user should hear, now or later, is added to @notices. */
MUST_CHECK struct error *recorder_open(const struct target *target, const struct settings *settings,
				       struct reply *notices, struct recorder **ret);
/* Close the experiment, say in @summary what it holds, and free @recorder. */
MUST_CHECK struct error *recorder_close(struct recorder *recorder, const struct ending *ending,
					struct reply *summary);
/* Remove the experiment of a program that never started, and free @recorder. */
void recorder_discard(struct recorder *recorder);

struct collection *recorder_collection(const struct recorder *recorder);

/* Add the descriptors to wait for, and return the time at which to stop waiting. */
uint64_t recorder_watch(struct recorder *recorder, poll_list *list);
/* Do what is due. Returns why the experiment must close now, or NULL. */
const char *recorder_service(struct recorder *recorder);
/* Put everything up to now on disk. */
void recorder_flush(struct recorder *recorder);
/* Go on recording until no event waits for `during` to judge it. False if that takes too long. */
bool recorder_await_judgement(struct recorder *recorder);

MUST_CHECK struct error *recorder_set_paused(struct recorder *recorder, bool paused);
MUST_CHECK struct error *recorder_configure(struct recorder *recorder,
					    const struct settings *settings);
void recorder_take_point(struct recorder *recorder, enum point_cause cause, const char *label);
