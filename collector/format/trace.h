/*
 * The memory through which traced calls reach the agent. Both ends come from one release, and
 * neither trusts what it reads here. doc/runtime.md says how it is used.
 */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

/* The kinds that are traced inside the target, numbered as in enum trace_kind. */
enum traced_kind {
	TRACED_HEAP,
	TRACED_SYNC,
	TRACED_IO,
	TRACED_FPE,
	TRACED_DEADLOCK,
	TRACED_OPENMP,
	TRACED_RACES,
	TRACED_MPI,
	TRACED_KIND_COUNT,
	TRACED_SHARED = 15, /* its types are enum trace_shared_type */
};

enum {
	TRACE_CHUNK_SIZE = 16 << 10,
	TRACE_CHUNKS = 16384,
	/* With this many full chunks unread, writers wait for the agent. */
	TRACE_BACKLOG = 1024,
	TRACE_MAX_BODY = 8 << 10,
	TRACE_MAX_STACK_COPY = 128 << 10,
	TRACE_MAX_STACKS = 1 << 20, /* in one lane; it then starts again */
	TRACE_LOSS_SLOTS = 256,
	TRACE_LOSS_BITS = 40,
};

/* Every lane starts with these stacks. Each that it defines takes the next number. */
enum {
	TRACE_EMPTY_STACK,
	TRACE_TRUNCATED_STACK,
	TRACE_FIRST_STACK,
};

enum trace_shared_type {
	TRACE_THREAD,	     /* a uint64_t: the tid that writes this lane from now on */
	TRACE_MAPPING,	     /* a line of /proc/self/maps, ending in NUL */
	TRACE_FORGET_STACKS, /* no body */
	TRACE_CALL,	     /* defines a stack: the header's, and this uint64_t return address */
	TRACE_LEAF,	     /* the same for an address that is no return address */
	TRACE_STACK_BYTES,   /* the next piece of a copy of the stack */
	TRACE_STACK_COPY,    /* defines a stack: struct trace_stack_copy */
	TRACE_WARNING,	     /* text for the user, ending in NUL */
};

struct trace_header {
	uint64_t ticks;
	union {
		uint64_t label;
		struct {
			uint64_t words : 16; /* of the body, which follows */
			uint64_t type : 8;
			uint64_t kind : 4;
			uint64_t cpu : 13; /* its number plus one, or 0 */
			uint64_t stack : 23;
		};
	};
};

/* Quicker than a compiler is with the fields. */
static inline uint64_t trace_label(uint64_t words, uint64_t type, uint64_t kind, uint64_t cpu,
				   uint64_t stack)
{
	return words | type << 16 | kind << 24 | cpu << 28 | stack << 41;
}

/* A frame that the runtime cannot leave. The last `size` bytes of the pieces lie at `sp`. */
struct trace_stack_copy {
	uint64_t pc, sp, fp, size;
	uint32_t is_return, max_frames;
};

/* A lane is the records of one thread at a time, in a series of chunks. */
struct trace_chunk {
	_Alignas(64) _Atomic uint64_t
		image; /* ticks when the process joined; 0 until it is set up */
	int32_t pid;
	uint32_t lane, sequence;
	_Atomic uint32_t used; /* bytes, with TRACE_CHUNK_FULL once no more will come */
};

#define TRACE_CHUNK_FULL (UINT32_C(1) << 31)

/* Written by the agent alone. */
struct trace_control {
	uint32_t token;
	uint32_t kinds; /* a bit for each that is on */
	uint32_t is_paused;
	uint32_t stack_depth;
	uint32_t uses_tsc; /* otherwise a tick is a nanosecond of CLOCK_MONOTONIC */
	uint64_t ticks_per_ms;
	uint64_t parameters[TRACED_KIND_COUNT];
};

struct trace_area {
	volatile struct trace_control control;
	_Alignas(64) _Atomic uint64_t heartbeat; /* goes up whenever the agent has read */
	_Atomic int32_t backlog;
	/* Records that found no room: a pid, and below it a count of TRACE_LOSS_BITS. */
	_Alignas(64) _Atomic uint64_t losses[TRACE_LOSS_SLOTS];
	_Atomic uint64_t taken[TRACE_CHUNKS / 64]; /* a bit for each chunk; the agent clears it */
	struct trace_chunk chunks[TRACE_CHUNKS];
	_Alignas(4096) uint8_t data[TRACE_CHUNKS][TRACE_CHUNK_SIZE];
};
