/* Lends GDB's terminal to the analyzer, and sets the breakpoints that were marked there. */
#pragma once

#include <stdbool.h>

#include "collector/base/buffer.h"
#include "collector/base/error.h"

#define ANALYZER_EVENT "viewed"

bool analyzer_has_terminal(void);
/* @script leads to a request with ANALYZER_EVENT. */
MUST_CHECK struct error *analyzer_open(const char *experiment, struct buffer *script);
/* @status is the text of that request. */
MUST_CHECK struct error *analyzer_closed(const char *status, struct buffer *script);
