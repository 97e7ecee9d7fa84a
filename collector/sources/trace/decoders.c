#include "config.h"

#include "collector/sources/trace/decoder.h"

const struct trace_decoder *const trace_decoders[TRACED_KIND_COUNT] = {
	[TRACED_HEAP] = NULL,

	[TRACED_SYNC] = NULL,

	[TRACED_IO] = NULL,

	[TRACED_FPE] = NULL,
};
