/* Shows what the command language and the agent have to say. */
#pragma once

#include "collector/control/control.h"

/* Write the lines of @reply, marking warnings as those of @program, and empty it. */
void messages_show(struct reply *reply, const char *program, int output_fd, int warning_fd);
/* Open /dev/null for each standard stream that is closed. */
void messages_fill_closed_streams(void);
/* A descriptor that appends to @file, or for NULL a copy of standard error. */
MUST_CHECK struct error *messages_open(const char *file, int *ret);
