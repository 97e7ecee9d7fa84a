/* The kinds that this runtime can trace. */
#pragma once

#include "collector/runtime/trace/trace.h"

/* NULL for a kind that this release lacks. */
extern const struct traced_kind_ops *const traced_kinds[TRACED_KIND_COUNT];
