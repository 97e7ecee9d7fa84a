#include "config.h"

#include "collector/runtime/trace/table.h"

const struct traced_kind_ops *const traced_kinds[TRACED_KIND_COUNT] = {
	[TRACED_HEAP] = NULL,

	[TRACED_SYNC] = NULL,

	[TRACED_IO] = NULL,

	[TRACED_FPE] = NULL,
};
