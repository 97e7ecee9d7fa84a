/*
 * Questions to the program's MPI library. Open MPI and the MPICH family each keep their binary
 * interface, so neither's header is needed. Every argument is one word, whatever its type.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uintptr_t word;

/* As large as either library's. */
struct status_room {
	uint64_t words[3];
};

struct mpi_status {
	int source, tag; /* the source is negative if no message came */
	uint64_t bytes;
};

enum mpi_family {
	MPI_ABSENT,
	MPI_FOREIGN,
	MPI_OPEN_MPI,
	MPI_MPICH,
};

/* Call it before the rest, which need one of the last two. */
enum mpi_family mpi_find_library(void);

/* Of an array of requests or datatypes. */
word mpi_handle_at(word array, size_t index);
bool mpi_is_ignored(word status);
struct mpi_status mpi_status_at(word statuses, size_t index);
bool mpi_is_in_place(word buffer);
bool mpi_is_any_source(word source);
bool mpi_is_world(word communicator);

/* A bad handle would end the program, so these are only for those of a call that has succeeded. */
uint64_t mpi_bytes(int count, word datatype);
/* False for one between two groups. */
bool mpi_place_in(word communicator, int *ret_rank, int *ret_size);
bool mpi_place_in_world(int *ret_rank, int *ret_size);
/* PEER_UNKNOWN if it has none. */
int mpi_world_rank(word communicator, int rank);
