/* Hands the terminal to the user's editor. */
#pragma once

#include <stdint.h>

#include "collector/base/error.h"

/* Run $VISUAL, $EDITOR or vi as `EDITOR +LINE PATH`, and wait for it. */
MUST_CHECK struct error *editor_open(const char *path, uint32_t line);
