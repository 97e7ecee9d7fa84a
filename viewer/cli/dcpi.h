/* The DCPI names. argv[1] is the tool, such as `dcpiprof`, and its arguments follow. */
#pragma once

#include "collector/base/error.h"

MUST_CHECK struct error *dcpi_main(const char *program, int argc, char **argv);
