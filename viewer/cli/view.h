/* The analyzer, or the text report where no terminal can show it. */
#pragma once

#include "collector/base/error.h"

/* `dwell view`; argv[0] is its name. */
MUST_CHECK struct error *view_main(const char *program, int argc, char **argv);
/* `dwell gdb-view EXPERIMENT BREAKPOINT_FILE`, for `collector view`. */
MUST_CHECK struct error *gdb_view_main(const char *program, int argc, char **argv);
