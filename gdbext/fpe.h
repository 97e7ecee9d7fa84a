/* Keeps GDB from stopping for the floating-point exceptions that are traced, and for no others. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "collector/base/buffer.h"

struct fpe_state {
	bool catches;
	pid_t armed; /* the process whose threads GDB has armed, or 0 */
};

struct host;

/* Append the commands that bring GDB in line with the settings. */
void fpe_adjust(struct host *host, struct buffer *script);
