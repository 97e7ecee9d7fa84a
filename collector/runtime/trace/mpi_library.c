#include "config.h"

#include "collector/runtime/trace/mpi_library.h"

#include "collector/format/trace_mpi.h"
#include "collector/runtime/trace/hooks.h"

enum {
	MPICH_WORLD = 0x44000000,
};

struct open_mpi_status {
	int source, tag, error, is_cancelled;
	size_t bytes;
};

struct mpich_status {
	unsigned low_bytes, high_bytes_and_cancelled;
	int source, tag, error;
};

enum question {
	INITIALIZED,
	TYPE_SIZE,
	COMM_RANK,
	COMM_SIZE,
	COMM_TEST_INTER,
	COMM_GROUP,
	COMM_REMOTE_GROUP,
	GROUP_TRANSLATE_RANKS,
	GROUP_FREE,
	QUESTION_COUNT,
};

static const char *const names[QUESTION_COUNT] = {
	"PMPI_Initialized",	  "PMPI_Type_size_x",		"PMPI_Comm_rank",
	"PMPI_Comm_size",	  "PMPI_Comm_test_inter",	"PMPI_Comm_group",
	"PMPI_Comm_remote_group", "PMPI_Group_translate_ranks", "PMPI_Group_free",
};

static int (*functions[QUESTION_COUNT])(word a, word b, word c, word d, word e);
static bool is_mpich;
static word world;

#define ASK(question, ...) ASK_(question, __VA_ARGS__, 0, 0, 0, 0, 0)
#define ASK_(question, a, b, c, d, e, ...) \
	functions[question]((word)(a), (word)(b), (word)(c), (word)(d), (word)(e))

enum mpi_family mpi_find_library(void)
{
	if (!trace_find_symbol("PMPI_Init", NULL))
		return MPI_ABSENT;
	for (size_t i = 0; i < QUESTION_COUNT; i++)
		if (!(functions[i] = trace_find_symbol(names[i], NULL)))
			return MPI_FOREIGN;
	world = (word)trace_find_symbol("ompi_mpi_comm_world", NULL);
	is_mpich = !world;
	if (!is_mpich)
		return MPI_OPEN_MPI;
	world = MPICH_WORLD;
	return trace_find_symbol("MPIR_Dup_fn", NULL) ? MPI_MPICH : MPI_FOREIGN;
}

word mpi_handle_at(word array, size_t index)
{
	return is_mpich ? ((const uint32_t *)array)[index] : ((const word *)array)[index];
}

bool mpi_is_ignored(word status)
{
	return status == (is_mpich ? 1 : 0);
}

struct mpi_status mpi_status_at(word statuses, size_t index)
{
	if (is_mpich) {
		const struct mpich_status *status = (const struct mpich_status *)statuses + index;

		return (struct mpi_status){
			status->high_bytes_and_cancelled & 1 ? -1 : status->source, status->tag,
			(uint64_t)(status->high_bytes_and_cancelled >> 1) << 32 | status->low_bytes
		};
	}

	const struct open_mpi_status *status = (const struct open_mpi_status *)statuses + index;
	return (struct mpi_status){ status->is_cancelled ? -1 : status->source, status->tag,
				    status->bytes };
}

bool mpi_is_in_place(word buffer)
{
	return buffer == (is_mpich ? UINTPTR_MAX : 1);
}

bool mpi_is_any_source(word source)
{
	return (int)source == (is_mpich ? -2 : -1);
}

bool mpi_is_world(word communicator)
{
	return (is_mpich ? (uint32_t)communicator : communicator) == world;
}

uint64_t mpi_bytes(int count, word datatype)
{
	long long size = 0;

	if (count > 0)
		ASK(TYPE_SIZE, datatype, &size);
	return size > 0 ? (uint64_t)size * (uint64_t)count : 0;
}

static bool is_between_groups(word communicator)
{
	int flag = 0;

	ASK(COMM_TEST_INTER, communicator, &flag);
	return flag;
}

bool mpi_place_in(word communicator, int *ret_rank, int *ret_size)
{
	return !is_between_groups(communicator) && !ASK(COMM_RANK, communicator, ret_rank) &&
	       !ASK(COMM_SIZE, communicator, ret_size);
}

/* A program that uses only sessions has no world. */
static bool has_world(void)
{
	int flag = 0;

	ASK(INITIALIZED, &flag);
	return flag;
}

bool mpi_place_in_world(int *ret_rank, int *ret_size)
{
	return has_world() && mpi_place_in(world, ret_rank, ret_size);
}

int mpi_world_rank(word communicator, int rank)
{
	word own = 0, all = 0;
	int found = PEER_UNKNOWN;

	if (mpi_is_world(communicator))
		return rank;
	if (!has_world() || ASK(is_between_groups(communicator) ? COMM_REMOTE_GROUP : COMM_GROUP,
				communicator, &own))
		return PEER_UNKNOWN;
	if (!ASK(COMM_GROUP, world, &all)) {
		ASK(GROUP_TRANSLATE_RANKS, own, 1, &rank, all, &found);
		ASK(GROUP_FREE, &all);
	}
	ASK(GROUP_FREE, &own);
	return found < 0 ? PEER_UNKNOWN : found;
}
