/* One line of a script or of the prompt, as a command and its words. */
#pragma once

#include "viewer/print/commands.h"

/* The words point into @line, which is changed. A blank line or a comment has no command. */
MUST_CHECK struct error *line_parse(char *line, struct call *ret);
