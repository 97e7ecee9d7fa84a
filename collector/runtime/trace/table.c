#include "config.h"

#include "collector/runtime/trace/table.h"

#include "collector/runtime/trace/deadlock.h"
#include "collector/runtime/trace/fpe.h"
#include "collector/runtime/trace/heap.h"
#include "collector/runtime/trace/mpi.h"
#include "collector/runtime/trace/openmp.h"
#include "collector/runtime/trace/races.h"

const struct traced_kind_ops *const traced_kinds[TRACED_KIND_COUNT] = {
	[TRACED_HEAP] = &traced_heap,
	[TRACED_SYNC] = &sync_ops,
	[TRACED_IO] = &io_ops,
	[TRACED_FPE] = &fpe_ops,
	[TRACED_DEADLOCK] = &deadlock_ops,
	[TRACED_RACES] = &races_ops,
	[TRACED_MPI] = &mpi_ops,
#ifdef HAVE_OMPT
	[TRACED_OPENMP] = &openmp_ops,
#endif
};
