/* `dwell src`: listings of a program or library, with no experiment. */
#pragma once

#include "collector/base/error.h"

MUST_CHECK struct error *src_main(const char *program, int argc, char **argv);
