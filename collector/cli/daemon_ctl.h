/* `dwell ctl` for the daemon of a database. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "collector/base/error.h"

/* Whether `dwell ctl @name @command` means a daemon rather than an agent. */
bool daemon_ctl_is_meant(const char *name, const char *command);
MUST_CHECK struct error *daemon_ctl(const char *database, size_t count, const char *const *words);
