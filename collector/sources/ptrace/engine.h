/* A collection has at most one tracer of all its threads: the ptrace engine, or a follower. */
#pragma once

#include "collector/sources/source.h"

/* The same tracer beside another clock engine. It takes no samples. */
extern const struct source_ops ptrace_follower;

/* Whether the threads of @tracer stop at each system call, for syscalls/stopped.h. */
void ptrace_stop_at_calls(struct source *tracer, bool stops);
