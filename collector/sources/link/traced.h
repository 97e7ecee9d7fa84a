/* The source of the kinds that the runtime traces inside the target. */
#pragma once

#include "collector/sources/source.h"

extern const struct source_ops traced_source;
