/* Calls of MPI, and the messages that they send and receive. */
#pragma once

#include "collector/format/kinds.h"

/* Each is stored by its number, so new ones go at the end. */
/* clang-format off */
#define MPI_FUNCTIONS(X) \
	X(Init) X(Init_thread) X(Finalize) X(Send) X(Ssend) X(Bsend) X(Rsend) X(Isend) \
	X(Issend) X(Ibsend) X(Irsend) X(Recv) X(Irecv) X(Mrecv) X(Imrecv) X(Sendrecv) \
	X(Sendrecv_replace) X(Probe) X(Iprobe) X(Mprobe) X(Improbe) X(Send_init) \
	X(Ssend_init) X(Bsend_init) X(Rsend_init) X(Recv_init) X(Start) X(Startall) \
	X(Request_free) X(Wait) X(Waitall) X(Waitany) X(Waitsome) X(Test) X(Testall) \
	X(Testany) X(Testsome) X(Barrier) X(Bcast) X(Reduce) X(Allreduce) X(Scan) X(Exscan) \
	X(Gather) X(Gatherv) X(Scatter) X(Scatterv) X(Allgather) X(Allgatherv) X(Alltoall) \
	X(Alltoallv) X(Alltoallw) X(Reduce_scatter) X(Reduce_scatter_block) X(Ibarrier) \
	X(Ibcast) X(Ireduce) X(Iallreduce) X(Iscan) X(Iexscan) X(Igather) X(Igatherv) \
	X(Iscatter) X(Iscatterv) X(Iallgather) X(Iallgatherv) X(Ialltoall) X(Ialltoallv) \
	X(Ialltoallw) X(Ireduce_scatter) X(Ireduce_scatter_block) X(Comm_dup) X(Comm_split) \
	X(Comm_create) X(Win_fence)
/* clang-format on */

enum mpi_function {
#define X(name) CALL_MPI_##name,
	MPI_FUNCTIONS(X)
#undef X
	MPI_FUNCTION_COUNT,
};

extern const struct kind_spec mpi_kind, mpi_message_kind;

enum mpi_field {
	MPI_FIELD_FUNCTION,
	MPI_FIELD_DURATION,
	MPI_FIELD_MEETING, /* which of the calls that all ranks are in together, from 1; or 0 */
	MPI_FIELD_COUNT,
};

enum message_field {
	MESSAGE_FIELD_FUNCTION,
	MESSAGE_FIELD_WAY,
	MESSAGE_FIELD_BYTES,
	MESSAGE_FIELD_PEER, /* a rank in MPI_COMM_WORLD, or MPI_NO_PEER */
	MESSAGE_FIELD_TAG,
	MESSAGE_FIELD_COUNT,
};

enum message_way {
	MESSAGE_SENT = 0,
	MESSAGE_RECEIVED = 1,
	MESSAGE_WAY_COUNT,
};

#define MPI_NO_PEER UINT64_MAX

enum {
	MPI_MOST_RANKS = 1 << 24
};

/* The settings that place an experiment in its job. */
#define MPI_RANK_SETTING "mpi rank"
#define MPI_SIZE_SETTING "mpi size"
#define MPI_JOB_SETTING "mpi job"
/* How the second line of a job's group begins, and the names of ranks in a founder. */
#define MPI_GROUP_MARK "#mpi job "
#define MPI_RANK_PREFIX "M_r"
