/* Beside the perf engine: halts a thread for a moment when its stack outgrows the copy. */
#pragma once

#include "collector/sources/source.h"

extern const struct source_ops deep_stopper;
