/* Finds out from /proc whether a thread is blocked, in what, and under which stack. */
#pragma once

#include "collector/sources/states/watch.h"

enum {
	SYSCALL_WORDS = 8, /* six arguments, sp and pc */
};

struct waiting_call {
	long number;
	uint64_t words[SYSCALL_WORDS];
};

/* The call that it is blocked in. False, with errno set, if it runs or cannot be read. */
bool blocked_read_call(struct thread *thread, struct waiting_call *ret);

/*
 * POLL_BLOCKED, POLL_RUNNING or POLL_GONE. The thread's schedule has just been read: if it changes
 * meanwhile, the stack may be torn, and the thread counts as running. @ret may be NULL.
 */
enum poll_result blocked_find(struct thread *thread, struct blockage *ret);
