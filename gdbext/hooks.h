/* Adds Dwell's line to GDB's hooks, ahead of whatever the user has put there. */
#pragma once

#include "collector/base/buffer.h"
#include "gdbext/request.h"

/* Append the definitions of the hooks that lack it. */
void hooks_install(const struct request *request, struct buffer *script);
/* Those that tell of each command which resumes the process, while `$_dwell_waits` is set. */
void hooks_install_for_resuming(const struct request *request, struct buffer *script);
/* The same for one further hook, which is to run @line. */
void hooks_add(const struct request *request, const char *name, const char *line,
	       struct buffer *script);
