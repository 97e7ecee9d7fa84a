/* Beside the perf engine: stops a thread for a moment when its stack outgrows perf's copy. */
#pragma once

#include "collector/sources/source.h"

extern const struct source_ops deep_stopper;
