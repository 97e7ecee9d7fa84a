/* The MPI calls and messages that the filter leaves, by function and rank, and by pair of ranks. */
#pragma once

#include "collector/format/kind_mpi.h"
#include "viewer/analysis/session.h"

struct mpi_sums {
	uint64_t time, calls;
	uint64_t messages[MESSAGE_WAY_COUNT], bytes[MESSAGE_WAY_COUNT];
};

struct mpi_cell {
	enum mpi_function function;
	int64_t rank;
	struct mpi_sums sums;
};

/* Point-to-point messages, as their senders saw them. */
struct mpi_pair {
	uint32_t sender, receiver;
	uint64_t messages, bytes;
};

struct mpi_summary {
	VECTOR(struct mpi_cell) cells;
	VECTOR(struct mpi_pair) pairs; /* most bytes first */
	struct mpi_sums total;
	uint64_t unpaired_bytes; /* sent by collective calls, or out of the world */
};

bool mpi_is_traced(const struct session *session);
MUST_CHECK struct error *mpi_summary_read(const struct session *session, struct mpi_summary *ret);
void mpi_summary_deinit(struct mpi_summary *summary);
void mpi_sums_add(struct mpi_sums *sums, const struct mpi_sums *more);
