/* Shows the viewer's reports inside GDB. */
#pragma once

#include "collector/control/control.h"

MUST_CHECK struct error *report_functions(const char *experiment, uint64_t count,
					  struct reply *reply);
/* Add what `dwell @arguments...` prints to @reply. */
MUST_CHECK struct error *report_run_viewer(const char *const *arguments, struct reply *reply);
/* As report_run_viewer, for a command that reads a process through @proxy: see proxy.h. */
MUST_CHECK struct error *report_run_helper(const char *const *arguments, int proxy,
					   struct reply *reply);
