/* The programs that this one starts and that cannot take the runtime. Safe in a child of vfork. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "collector/format/loadable.h"

/* With @searches, @file is found as by execvp. */
enum loadable foreign_inspect(const char *file, bool searches);
/* Whether its loader would complain of the runtime on standard error, or refuse to start. */
static inline bool foreign_minds_preload(enum loadable verdict)
{
	return verdict == UNLOADABLE_32_BIT || verdict == UNLOADABLE_OTHER_LIBC;
}
/* Tell the agent that process @pid, or this one if it is 0, runs @file, unless that is loadable. */
void foreign_report(pid_t pid, const char *file, enum loadable verdict);
