/* Tracing of floating-point exceptions. doc/fpe.md has the method. */
#pragma once

#include "collector/runtime/trace/trace.h"

extern const struct traced_kind_ops fpe_ops;
