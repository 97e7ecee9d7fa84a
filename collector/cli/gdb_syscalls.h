/* The system calls that GDB's plugin reports, where tracepoints are denied. */
#pragma once

#include "collector/sources/collection.h"

/* @text is that of a PACKET_SYSTEM_CALL. */
void gdb_syscalls_take(struct collection *collection, const char *text);
