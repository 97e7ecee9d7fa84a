/* What the runtime tells the agent of I/O. A record's type is an enum io_type, or one of these. */
#pragma once

#include <sys/socket.h>

#include "collector/format/kind_io.h"

enum io_record_type {
	IO_RECORD_TRANSFER = 16, /* two of struct io_call: a read, and a write */
	IO_RECORD_PATH,		 /* struct io_path */
	IO_RECORD_SOCKET,	 /* struct io_socket */
};

struct io_call {
	uint64_t start; /* in ticks */
	uint64_t file;	/* a hash of its name, so the same in every process */
	uint64_t bytes;
	int32_t descriptor, error;
};

struct io_path {
	uint64_t file;
	char text[]; /* ends in NUL */
};

struct io_socket {
	uint64_t file;
	uint64_t inode; /* only where the addresses do not tell one socket from another */
	int64_t type;
	struct sockaddr_storage local, peer; /* zeroes where there is none */
};
