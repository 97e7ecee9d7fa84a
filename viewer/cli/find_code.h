/* `dwell-viewer find-code`, which serves the recorder: see collector/format/found_code.h. */
#pragma once

#include "collector/base/error.h"

MUST_CHECK struct error *find_code_main(const char *program, int argc, char **argv);
