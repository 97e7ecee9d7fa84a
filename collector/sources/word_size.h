/* No engine can walk the stacks of a 32-bit program. This is where the user is told. */
#pragma once

#include <sys/types.h>

#include "collector/base/error.h"

struct process;

/* The refusal of the file at @path, as @name, if it is a 32-bit program. */
MUST_CHECK struct error *word_size_check(const char *path, const char *name);
/* One has started as @name in @process, too late to be refused. Said once for each name. */
void word_size_warn(const struct process *process, const char *name);
/* Warn if the mapped executable of @process is one. */
void word_size_inspect(const struct process *process);
