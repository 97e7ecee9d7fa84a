/* What one rank gives to a collective call, and what it gets. */
#pragma once

#include "collector/format/kind_mpi.h"
#include "collector/runtime/trace/mpi_library.h"

struct mpi_traffic {
	uint64_t sent, received;
	bool is_meeting; /* no rank of the world left the call before all were in it */
};

/* For a call that has succeeded. All zeroes for a function of another sort. */
struct mpi_traffic mpi_traffic_of(enum mpi_function function, const word *arguments);
