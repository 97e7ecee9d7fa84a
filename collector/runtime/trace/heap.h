/* Heap tracing in the target. It only tells of calls: the agent keeps the blocks. */
#pragma once

#include "collector/runtime/trace/trace.h"

extern const struct traced_kind_ops traced_heap;
