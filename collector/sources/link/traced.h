/* The source of the kinds that the runtime traces inside the target. */
#pragma once

#include "collector/sources/source.h"

#define TRACED_IN_TARGET \
	(TRACE_BIT(TRACE_HEAP) | TRACE_BIT(TRACE_SYNC) | TRACE_BIT(TRACE_IO) | TRACE_BIT(TRACE_FPE))

extern const struct source_ops traced_source;
