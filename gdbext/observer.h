/*
 * Tells when GDB resumes a thread. GDB runs no plugin code at a catchpoint that does not stop, so
 * its own calls of ptrace and waitpid are passed through here. They are never changed.
 */
#pragma once

#include "collector/arch/call_stop.h"
#include "collector/base/error.h"

/* Both run on GDB's main thread. */
struct observer_ops {
	/* A thread is about to go on from a stop in a system call, or at either end of one. */
	void (*at_call)(const struct call_report *report);
	/* A thread that was stopping at system calls goes on without. */
	void (*escaped)(void);
};

/* Have GDB call @function in place of the C library's @name. False if it has no such call. */
bool observer_redirect(const char *name, uintptr_t function);
/* Call it only while GDB waits for us. It lasts for GDB's life. */
MUST_CHECK struct error *observer_install(const struct observer_ops *ops);
