/* Text reports. */
#pragma once

#include "collector/base/error.h"

/* `dwell print`; argv[0] is its name. An error without text has been reported already. */
MUST_CHECK struct error *print_main(const char *program, int argc, char **argv);
