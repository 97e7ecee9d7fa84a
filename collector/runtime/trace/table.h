/* The kinds that this runtime can trace. */
#pragma once

#include "collector/runtime/trace/trace.h"

extern const struct traced_kind_ops sync_ops, io_ops;

/* NULL for a kind that this release lacks. */
extern const struct traced_kind_ops *const traced_kinds[TRACED_KIND_COUNT];
