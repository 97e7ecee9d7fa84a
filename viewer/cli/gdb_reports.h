/* The hidden commands that make the reports of GDB's `collector print` and `collector list`. */
#pragma once

#include "collector/base/error.h"

/* `dwell gdb-print EXPERIMENT LINE` runs one command, written as at the prompt of `dwell print`. */
MUST_CHECK struct error *gdb_print_main(const char *program, int argc, char **argv);
/* `dwell gdb-list EXPERIMENT LISTING SOURCE`: files with what `list` and `info source` said. */
MUST_CHECK struct error *gdb_list_main(const char *program, int argc, char **argv);
