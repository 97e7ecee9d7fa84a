/* `dwell archive`: makes experiments independent of the files that they were recorded from. */
#pragma once

#include "collector/base/error.h"

MUST_CHECK struct error *archive_main(const char *program, int argc, char **argv);
