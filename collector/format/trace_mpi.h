/* What the runtime tells of MPI calls. The agent matches requests to their completions. */
#pragma once

#include <stdint.h>

enum mpi_record {
	MPI_RECORD_PLACE, /* struct mpi_place_body */
	MPI_RECORD_CALL,  /* struct mpi_call_body, with as many notes as the size allows */
	MPI_RECORD_NOTES, /* the same, for notes that come ahead of their call */
};

struct mpi_place_body {
	int32_t rank, size;
};

enum mpi_note_type {
	NOTE_SENT,
	NOTE_RECEIVED,
	/* These have a `request`. */
	NOTE_POSTED,	   /* a receive, for once */
	NOTE_SEND_PLAN,	   /* a persistent request */
	NOTE_RECEIVE_PLAN, /* the same */
	NOTE_STARTED,
	NOTE_COMPLETED, /* with its status, whose source is a rank of its own communicator */
	NOTE_FREED,
};

enum {
	PEER_UNKNOWN = -1,   /* also: many, in a collective call */
	PEER_IN_STATUS = -2, /* any source in MPI_COMM_WORLD */
	PEER_NONE = -3,	     /* there was no message */
	MPI_NOTES_AT_ONCE = 32,
};

struct mpi_note {
	uint64_t request, bytes;
	int32_t peer, tag;
	uint64_t type;
};

struct mpi_call_body {
	uint64_t began; /* in ticks */
	uint32_t function, meeting;
	struct mpi_note notes[MPI_NOTES_AT_ONCE];
};
