/* Shows the viewer's reports inside GDB. */
#pragma once

#include "collector/control/control.h"

/* The number of functions that `collector report` is asked for; @words follow `report`. */
MUST_CHECK struct error *report_parse(size_t count, const char *const *words, uint64_t *ret);
MUST_CHECK struct error *report_functions(const char *experiment, uint64_t count,
					  struct reply *reply);
