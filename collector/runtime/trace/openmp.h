/* A tool for the OpenMP runtime's interface, OMPT, that tells the agent what each thread does. */
#pragma once

#include "collector/runtime/trace/trace.h"

extern const struct traced_kind_ops openmp_ops;
