/* SPDX-License-Identifier: MIT */
/*
 * How the API's stub in a program and an agent find and talk to each other. Programs carry the
 * stub for years, so all of this is only ever added to.
 *
 * An agent with an open experiment listens on an abstract SOCK_SEQPACKET socket, named by a key:
 * its target's pid, unless that name was taken. A call is one connection with one request. The
 * agent answers with one byte once it has acted, and hangs up on a process that it does not record.
 *
 * The first call tries the pids of the process and its ancestors. If none answers, calls do nothing
 * until an agent writes an invitation into the stub's link, which it finds through an ELF note.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/un.h>

#define API_NOTE_NAME "Dwell"
#define API_NOTE_TYPE 0x41504931 /* holds the link's 64-bit distance from the descriptor */
#define API_LINK_MAGIC UINT64_C(0x6b6e694c6c657744)

/* The numbers of the signals that dwell-signals.so handles, with a comma between them. */
#define API_SIGNALS_VARIABLE "DWELL_SIGNALS"

enum {
	API_TIMEOUT_SECONDS = 2,
	API_MAX_TEXT = 4096,
	API_MAX_LINES = 6000,
};

struct api_link {
	uint64_t magic;
	uint64_t invitation; /* by an agent: its key in the upper half, and new bits in the lower */
	uint64_t declined;   /* by the stub: calls do nothing while this equals `invitation` */
	uint64_t missed;     /* set by the stub when a call is lost, and cleared by an agent */
};

enum api_call {
	API_SAMPLE = 1, /* with the label as its name */
	API_PAUSE = 2,
	API_RESUME = 3,
	API_TERMINATE = 4,
	API_THREAD_PAUSE = 5,
	API_THREAD_RESUME = 6,
	API_FUNC_LOAD = 7,
	API_FUNC_UNLOAD = 8,
	API_SIGNAL = 9,
};

enum api_part {
	API_NAME,
	API_ALIAS,
	API_SOURCE,
	API_LINES, /* pairs of 32-bit numbers: offset and line */
	API_PART_COUNT,
};

/* The parts follow it, with nothing between them. */
struct api_request {
	uint32_t call;
	int32_t pid; /* the caller's, in its own pid namespace, as are the next two */
	int32_t tid;
	int32_t sender; /* of `signal` */
	uint32_t signal;
	uint32_t size; /* of the code at `address` */
	uint64_t address;
	uint32_t part_size[API_PART_COUNT];
};

/* Fills in "\0dwell-api-" and eight hexadecimal digits, and returns the size. Signal-safe. */
static inline socklen_t api_address(uint32_t key, struct sockaddr_un *ret)
{
	size_t size = sizeof("dwell-api-");

	*ret = (struct sockaddr_un){ AF_UNIX, "\0dwell-api-" };
	for (int shift = 28; shift >= 0; shift -= 4)
		ret->sun_path[size++] = "0123456789abcdef"[key >> shift & 0xf];
	return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + size);
}
