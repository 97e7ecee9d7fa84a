/* `hwprofile`: a sample, with its stack, whenever a counter has advanced by its interval. */
#pragma once

#include "collector/sources/source.h"

extern const struct source_ops counter_source;
