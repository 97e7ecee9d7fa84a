#include "config.h"

#include "collector/sources/deadlock/holds.h"
#include "collector/sources/openmp/openmp.h"
#include "collector/sources/trace/decoder.h"
#include "collector/sources/trace/fpe.h"
#include "collector/sources/trace/heap.h"
#include "collector/sources/trace/mpi.h"
#include "collector/sources/trace/races.h"

const struct trace_decoder *const trace_decoders[TRACED_KIND_COUNT] = {
	[TRACED_HEAP] = &heap_decoder,
	[TRACED_SYNC] = &sync_decoder,
	[TRACED_IO] = &io_decoder,
	[TRACED_FPE] = &fpe_decoder,
	[TRACED_DEADLOCK] = &deadlock_decoder,
	[TRACED_OPENMP] = &openmp_decoder,
	[TRACED_RACES] = &races_decoder,
	[TRACED_MPI] = &mpi_decoder,
};
