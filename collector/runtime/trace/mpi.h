/* Traces the calls of MPI, at its profiling interface. */
#pragma once

#include "collector/runtime/trace/trace.h"

extern const struct traced_kind_ops mpi_ops;
