/* job MODE: four ranks that know what they send. Compiled by the tests, with mpicc. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))
#define WORLD MPI_COMM_WORLD
#define CHECK(condition) ((condition) ? (void)0 : (void)MPI_Abort(WORLD, __LINE__ % 100 + 1))

enum {
	RANKS = 4,
	MANY = 100,
};

static int rank, next, previous;
static int out[4096], in[4096];

/* Rank r sends 10 messages of 400 (r + 1) bytes to the next, into a buffer that is larger. */
static APART void ring(void)
{
	for (int i = 0; i < 10; i++) {
		MPI_Status status;

		MPI_Sendrecv(out, 100 * (rank + 1), MPI_INT, next, 700, in, 4096, MPI_INT,
			     MPI_ANY_SOURCE, 700, WORLD, &status);
		CHECK(status.MPI_SOURCE == previous);
	}
	MPI_Send(out, 100, MPI_INT, MPI_PROC_NULL, 0, WORLD);
	MPI_Recv(in, 100, MPI_INT, MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE);
}

static void post_many(MPI_Request *requests)
{
	for (int i = 0; i < MANY; i++)
		MPI_Irecv(&in[2 * (size_t)i], 2, MPI_INT, i % 2 ? next : MPI_ANY_SOURCE, i, WORLD,
			  &requests[i]);
	for (int i = 0; i < MANY; i++)
		MPI_Isend(&rank, 1, MPI_INT, previous, i, WORLD, &requests[MANY + i]);
}

/* Three times 100 messages of 4 bytes to the previous rank, each time completed in another way. */
static APART void overlap(void)
{
	MPI_Request requests[2 * MANY];
	MPI_Status statuses[2 * MANY];
	int indexes[2 * MANY], count = 0, is_cancelled = 0;

	post_many(requests);
	MPI_Waitall(2 * MANY, requests, statuses);
	CHECK(statuses[5].MPI_TAG == 5 && in[10] == next);
	post_many(requests);
	while (count != MPI_UNDEFINED)
		MPI_Waitsome(2 * MANY, requests, &count, indexes, statuses);
	post_many(requests);
	for (count = 0; count != MPI_UNDEFINED;)
		MPI_Waitany(2 * MANY, requests, &count, MPI_STATUS_IGNORE);

	MPI_Irecv(in, 1, MPI_INT, next, 999, WORLD, requests);
	MPI_Cancel(requests);
	while (!is_cancelled)
		MPI_Test(requests, &is_cancelled, MPI_STATUS_IGNORE);
}

/* Five messages of 40 bytes to the rank two on, which has another number in the communicator. */
static APART void persist(void)
{
	MPI_Request requests[2];
	MPI_Comm half;

	MPI_Comm_split(WORLD, rank % 2, -rank, &half);
	MPI_Send_init(out, 10, MPI_INT, rank / 2, 3, half, &requests[0]);
	MPI_Recv_init(in, 20, MPI_INT, rank / 2, 3, half, &requests[1]);
	for (int i = 0; i < 5; i++) {
		MPI_Startall(2, requests);
		MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
		MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
	}
	MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
	MPI_Request_free(&requests[0]);
	MPI_Request_free(&requests[1]);
}

/* What does not matter on a rank is given as nonsense. The sums are in tests/mpi/calls.sh. */
static APART void collect(void)
{
	const int counts[RANKS] = { 1, 2, 3, 4 }, places[RANKS] = { 0, 10, 20, 30 };
	const int mine[RANKS] = { rank + 1, rank + 1, rank + 1, rank + 1 };
	MPI_Datatype none = MPI_DATATYPE_NULL;
	MPI_Request request;

	MPI_Bcast(out, 5, MPI_INT, 2, WORLD);
	MPI_Reduce(out, in, 6, MPI_INT, MPI_SUM, 1, WORLD);
	MPI_Allreduce(MPI_IN_PLACE, in, 7, MPI_INT, MPI_SUM, WORLD);
	MPI_Gather(rank ? out : MPI_IN_PLACE, 8, rank ? MPI_INT : none, in, 8,
		   rank ? none : MPI_INT, 0, WORLD);
	MPI_Gatherv(out, rank + 1, MPI_INT, in, rank ? NULL : counts, rank ? NULL : places,
		    rank ? none : MPI_INT, 0, WORLD);
	MPI_Scatter(out, 9, rank ? none : MPI_INT, in, 9, MPI_INT, 0, WORLD);
	MPI_Scatterv(out, rank ? NULL : counts, rank ? NULL : places, rank ? none : MPI_INT, in,
		     rank + 1, MPI_INT, 0, WORLD);
	MPI_Allgather(MPI_IN_PLACE, 0, none, in, 2, MPI_INT, WORLD);
	MPI_Allgatherv(out, rank + 1, MPI_INT, in, counts, places, MPI_INT, WORLD);
	MPI_Alltoallv(out, counts, places, MPI_INT, in, mine, places, MPI_INT, WORLD);
	MPI_Reduce_scatter(out, in, counts, MPI_INT, MPI_SUM, WORLD);
	MPI_Ialltoall(out, 3, MPI_INT, in, 3, MPI_INT, WORLD, &request);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* Rank 2 is late. Each prints how long it waited. */
static APART void straggle(void)
{
	MPI_Barrier(WORLD);
	if (rank == 2)
		usleep(400000);

	const double start = MPI_Wtime();
	MPI_Allreduce(MPI_IN_PLACE, in, 1, MPI_INT, MPI_SUM, WORLD);
	printf("waited%d %.0f\n", rank, (MPI_Wtime() - start) * 1e9);
}

/* For two ranks. */
static APART void bounce(long count)
{
	for (long i = 0; i < 2 * count; i++) {
		if (i % 2 == rank)
			MPI_Send(out, 1, MPI_INT, 1 - rank, 0, WORLD);
		else
			MPI_Recv(in, 1, MPI_INT, 1 - rank, 0, WORLD, MPI_STATUS_IGNORE);
	}
}

int main(int argc, char **argv)
{
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(WORLD, &rank);
	next = (rank + 1) % RANKS;
	previous = (rank + RANKS - 1) % RANKS;
	if (argc > 1) {
		bounce(strtol(argv[1], NULL, 10));
	} else {
		ring();
		overlap();
		persist();
		collect();
		straggle();
	}
	MPI_Finalize();
	return 0;
}
