/* Has ThreadSanitizer write its reports to a file, which the agent reads. */
#pragma once

#include "collector/runtime/trace/trace.h"

extern const struct traced_kind_ops races_ops;
