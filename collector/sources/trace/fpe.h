/* The agent's end of the tracing of floating-point exceptions. */
#pragma once

#include "collector/sources/trace/decoder.h"

extern const struct trace_decoder fpe_decoder;
