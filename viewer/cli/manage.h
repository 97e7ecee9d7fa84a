/* `dwell cp`, `dwell mv` and `dwell rm`. */
#pragma once

#include "collector/base/error.h"

MUST_CHECK struct error *copy_main(const char *program, int argc, char **argv);
MUST_CHECK struct error *move_main(const char *program, int argc, char **argv);
MUST_CHECK struct error *remove_main(const char *program, int argc, char **argv);
