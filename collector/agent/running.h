/* A running process that the user names by a number. */
#pragma once

#include "collector/control/control.h"
#include "collector/sources/procfs.h"

MUST_CHECK struct error *running_parse_pid(const char *text, pid_t *ret);
/* The live user process that @id is, or is a thread of. */
MUST_CHECK struct error *running_find(pid_t id, struct reply *notices, pid_t *ret);
/* Tell the user what would make a recording of @pid hold less than expected. */
void running_describe(pid_t pid, struct reply *notices);
/* "process 12 (name)". The caller frees it. */
char *running_name(pid_t pid);
