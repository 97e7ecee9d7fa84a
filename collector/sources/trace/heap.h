/* Follows a process's blocks and mappings, and turns the calls that it makes into heap events. */
#pragma once

#include "collector/sources/trace/decoder.h"

extern const struct trace_decoder heap_decoder;
