/* Keeps the files that the viewer writes away from experiments. */
#pragma once

#include "viewer/reader/load.h"

/* Any experiment's files are safe, also those not among @loaded, and whatever links lead there. */
MUST_CHECK struct error *overwrite_check(const char *path, const experiment_list *loaded);
