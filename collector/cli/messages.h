/* Shows what the command language and the agent have to say. */
#pragma once

#include "collector/control/control.h"

/* Write the lines of @reply, marking warnings as those of @program, and empty it. */
void messages_show(struct reply *reply, const char *program, int output_fd, int warning_fd);
