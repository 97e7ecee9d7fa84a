/* System calls: by tracepoints where allowed, or else as their tracer, or through a debugger. */
#pragma once

#include "collector/arch/call_stop.h"
#include "collector/sources/source.h"

extern const struct source_ops syscall_source;

void syscalls_from_debugger(struct collection *collection, const struct call_report *report);
