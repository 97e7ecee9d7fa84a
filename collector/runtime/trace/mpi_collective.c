#include "config.h"

#include "collector/runtime/trace/mpi_collective.h"

/*
 * Only the arguments that the standard calls significant on this rank may be looked at: not the
 * root's elsewhere, and not those of a buffer that is MPI_IN_PLACE.
 */
struct member {
	const word *argument;
	int rank, size;
};

/* Where each has its communicator. */
static const uint8_t communicators[] = {
	[CALL_MPI_Bcast] = 4,	       [CALL_MPI_Reduce] = 6,
	[CALL_MPI_Allreduce] = 5,      [CALL_MPI_Scan] = 5,
	[CALL_MPI_Exscan] = 5,	       [CALL_MPI_Gather] = 7,
	[CALL_MPI_Gatherv] = 8,	       [CALL_MPI_Scatter] = 7,
	[CALL_MPI_Scatterv] = 8,       [CALL_MPI_Allgather] = 6,
	[CALL_MPI_Allgatherv] = 7,     [CALL_MPI_Alltoall] = 6,
	[CALL_MPI_Alltoallv] = 8,      [CALL_MPI_Alltoallw] = 8,
	[CALL_MPI_Reduce_scatter] = 5, [CALL_MPI_Reduce_scatter_block] = 5,
};

/* In these, the numbers are those of arguments. This one is a count, with its datatype after it. */
static uint64_t block(const struct member *member, size_t count)
{
	return mpi_bytes((int)member->argument[count], member->argument[count + 1]);
}

static uint64_t part(const struct member *member, size_t counts, size_t datatype, int rank)
{
	return mpi_bytes(((const int *)member->argument[counts])[rank], member->argument[datatype]);
}

static uint64_t all_parts(const struct member *member, size_t counts, size_t datatype)
{
	uint64_t count = 0;

	for (int rank = 0; rank < member->size; rank++)
		count += (uint64_t)((const int *)member->argument[counts])[rank];
	return count * mpi_bytes(count != 0, member->argument[datatype]);
}

static uint64_t all_typed_parts(const struct member *member, size_t counts, size_t datatypes)
{
	uint64_t bytes = 0;

	for (int rank = 0; rank < member->size; rank++)
		bytes += mpi_bytes(((const int *)member->argument[counts])[rank],
				   mpi_handle_at(member->argument[datatypes], (size_t)rank));
	return bytes;
}

static struct mpi_traffic traffic(uint64_t sent, uint64_t received)
{
	return (struct mpi_traffic){ sent, received, false };
}

static struct mpi_traffic around_root(enum mpi_function function, const struct member *member)
{
	const bool is_root = (int)member->argument[communicators[function] - 1] == member->rank;
	const bool sends_own = !is_root || !mpi_is_in_place(member->argument[0]);
	const uint64_t size = (uint64_t)member->size;
	uint64_t each;

	switch (function) {
	case CALL_MPI_Bcast:
		return is_root ? traffic(block(member, 1), 0) : traffic(0, block(member, 1));
	case CALL_MPI_Reduce:
		return traffic(block(member, 2), is_root ? block(member, 2) : 0);
	case CALL_MPI_Gather:
		each = block(member, sends_own ? 1 : 4);
		return traffic(each, is_root ? each * size : 0);
	case CALL_MPI_Gatherv:
		return traffic(sends_own ? block(member, 1) : part(member, 4, 6, member->rank),
			       is_root ? all_parts(member, 4, 6) : 0);
	case CALL_MPI_Scatter:
		each = block(member, is_root ? 1 : 4);
		return traffic(is_root ? each * size : 0, each);
	default:
		return is_root ? traffic(all_parts(member, 1, 3), part(member, 1, 3, member->rank))
			       : traffic(0, block(member, 5));
	}
}

static struct mpi_traffic among_all(enum mpi_function function, const struct member *member)
{
	const bool is_in_place = mpi_is_in_place(member->argument[0]);
	const uint64_t size = (uint64_t)member->size;
	uint64_t bytes;

	switch (function) {
	case CALL_MPI_Allreduce:
	case CALL_MPI_Scan:
		bytes = block(member, 2);
		return traffic(bytes, bytes);
	case CALL_MPI_Exscan:
		return traffic(block(member, 2), member->rank ? block(member, 2) : 0);
	case CALL_MPI_Allgather:
		return traffic(block(member, 4), block(member, 4) * size);
	case CALL_MPI_Allgatherv:
		return traffic(part(member, 4, 6, member->rank), all_parts(member, 4, 6));
	case CALL_MPI_Alltoall:
		bytes = block(member, 4) * size;
		return traffic(bytes, bytes);
	case CALL_MPI_Alltoallv:
		bytes = all_parts(member, 5, 7);
		return traffic(is_in_place ? bytes : all_parts(member, 1, 3), bytes);
	case CALL_MPI_Alltoallw:
		bytes = all_typed_parts(member, 5, 7);
		return traffic(is_in_place ? bytes : all_typed_parts(member, 1, 3), bytes);
	case CALL_MPI_Reduce_scatter:
		return traffic(all_parts(member, 2, 3), part(member, 2, 3, member->rank));
	case CALL_MPI_Reduce_scatter_block:
		return traffic(block(member, 2) * size, block(member, 2));
	default:
		return around_root(function, member);
	}
}

struct mpi_traffic mpi_traffic_of(enum mpi_function function, const word *arguments)
{
	const bool is_blocking = function < CALL_MPI_Ibarrier;
	const enum mpi_function plain =
		is_blocking ? function : function - (CALL_MPI_Ibarrier - CALL_MPI_Barrier);
	struct member member = { .argument = arguments };

	if (function <= CALL_MPI_Barrier || function > CALL_MPI_Ireduce_scatter_block ||
	    plain == CALL_MPI_Barrier)
		return (struct mpi_traffic){ .is_meeting = function == CALL_MPI_Barrier &&
							   mpi_is_world(arguments[0]) };

	const word communicator = arguments[communicators[plain]];
	if (!mpi_place_in(communicator, &member.rank, &member.size))
		return traffic(0, 0);

	struct mpi_traffic result = among_all(plain, &member);
	result.is_meeting = result.received && mpi_is_world(communicator) &&
			    (function == CALL_MPI_Allreduce || function == CALL_MPI_Allgather ||
			     function == CALL_MPI_Alltoall);
	return result;
}
