/* `dwell label`: names stretches of time in an experiment, for filters. */
#pragma once

#include "collector/base/error.h"

MUST_CHECK struct error *label_main(const char *program, int argc, char **argv);
