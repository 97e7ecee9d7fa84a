/* MPI calls and their messages. A receive that does not block counts when it completes. */
#pragma once

#include "collector/sources/trace/decoder.h"

extern const struct trace_decoder mpi_decoder;

/* At the end of tracing: say so if it was asked for, and no process made a call. */
void mpi_warn_if_silent(struct collection *collection);
