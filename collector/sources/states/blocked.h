/* Finds out from /proc whether a thread is blocked, in what, and under which stack. */
#pragma once

#include "collector/sources/states/watch.h"

/*
 * POLL_BLOCKED, POLL_RUNNING or POLL_GONE. The thread's schedule has just been read: if it changes
 * meanwhile, the stack may be torn, and the thread counts as running. @ret may be NULL.
 */
enum poll_result blocked_find(struct thread *thread, struct blockage *ret);
