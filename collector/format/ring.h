/*
 * The memory that an agent shares with the runtime in every process of its collection. Both ends
 * come from one release. doc/signal-engine.md says how it is used.
 *
 * Records travel in lanes. A writer takes any free lane for one record, so one that is stopped or
 * killed halfway holds up nobody else. The agent trusts nothing that it reads here.
 */
#pragma once

#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>

/* The System V segment's id and `token`, as one hexadecimal number: see ring_key. */
#define RING_VARIABLE "DWELL_RUNTIME"
#define RUNTIME_FILE "dwell-runtime.so"
/*
 * const char *(uint64_t key): joins a running process, or has one that has joined follow the
 * settings. Returns NULL, or why it cannot.
 */
#define RUNTIME_ATTACH_SYMBOL "dwell_runtime_attach"
/*
 * Frames the many system calls with which that function gives timers to all threads, so that a
 * tracer need not stop at each: first as the argument of getpid, then as the value of a signal.
 */
#define RUNTIME_MARK UINT64_C(0x6b72616d6c657764)

enum {
	/* Ignored by default, so a stray tick kills nothing, and GDB passes it on in silence. */
	TICK_SIGNAL = SIGURG,

	RING_VERSION = 3,
	RING_LANES = 16,
	RING_LANE_SIZE = 2 << 20,
	RING_MAX_RECORD = 640 << 10,
	RING_MAX_STACK = 512 << 10,
	RING_MAX_THREADS = 16384, /* in one process */
	RING_NAME_SIZE = 16,
	RING_REGISTERS = 17,
};

/* Without `samples`, only RING_FOLLOWED and RING_UNLOADABLE are sent. */
enum ring_record_type {
	RING_PADDING = 1, /* only `size` and `type`; fills the end of a lane */
	RING_STARTED,	  /* a program has started; its arguments follow, each ending in NUL */
	RING_ATTACHED,	  /* the runtime has joined a running program */
	RING_SPAWNED,	  /* `parent` started this thread or process; `time` is before it did */
	RING_ADOPTED,	  /* a thread from `wanted` has its timer; written by another one */
	RING_THREAD_END,
	RING_LEAVING,	 /* about to exit or to execute a program */
	RING_MAPPINGS,	 /* the executable lines of /proc/self/maps follow */
	RING_UNLOADED,	 /* mappings may have gone since the last RING_MAPPINGS */
	RING_UNLOADABLE, /* it executes a program that the runtime cannot join, whose name follows
			  */
	RING_FOLLOWED,	 /* it traces as `generation` asked; if not all, the reason follows */
	RING_SAMPLE,	 /* struct ring_sample */
};

struct ring_record {
	uint32_t size; /* of all of it; the next record starts at a multiple of 8 */
	uint32_t type;
	uint64_t time; /* CLOCK_MONOTONIC */
	int32_t pid, tid;
	int32_t parent; /* a tid, where a thread or program starts */
	union {
		uint32_t cpu;	  /* its number plus one, in a sample */
		uint32_t verdict; /* enum loadable */
		uint32_t generation;
	};
	uint64_t cpu_time; /* the thread's clock, or 0 */
	uint64_t duration; /* CPU time since the thread's last tick, that this record stands for */
	char name[RING_NAME_SIZE];
};

struct ring_extent {
	uint64_t start, size;
};

/* Followed by the bytes of each extent. */
struct ring_sample {
	struct ring_record record;
	uint64_t user_time, system_time;    /* the kernel's split of `duration`, by whole ticks */
	uint64_t registers[RING_REGISTERS]; /* by DWARF number */
	/* From sp upwards; and under a handler on an alternate stack, the stack it interrupted. */
	struct ring_extent stacks[2];
};

struct ring_lane {
	_Alignas(64) _Atomic int32_t writer; /* a tid, or 0 */
	_Atomic uint64_t head;		     /* bytes ever written */
	_Alignas(64) _Atomic uint64_t tail;  /* bytes ever read */
};

enum ring_state {
	RING_CLOSED,
	RING_PAUSED,
	RING_RECORDING,
};

/* Written by the agent alone. */
struct ring_control {
	uint32_t version, token;
	uint32_t state;
	uint32_t samples;	/* the signal engine is at work: threads get timers */
	uint32_t generation;	/* goes up when a kind of tracing comes on */
	uint64_t tracing_key;	/* see format/trace.h; 0 if nothing is traced */
	uint32_t steps_calls;	/* the agent stops the thread that attaches at every system call */
	uint64_t pid_namespace; /* its inode: in any other, ids would mean something else */
	uint64_t interval;
	uint32_t stack_limit; /* in bytes */
	uint32_t wanted_count, wanted_round;
};

struct ring_task {
	int32_t pid, tid;
};

struct ring {
	volatile struct ring_control control;
	/* The agent's tid, as a robust futex: the kernel marks it the moment that the agent dies.
	 */
	_Atomic uint32_t agent;
	/* Until its first program has started: that one exits if it cannot be traced as asked. */
	_Atomic int32_t founder;
	_Atomic uint64_t lost; /* records that found no room */
	struct ring_lane lanes[RING_LANES];
	/* Threads without a timer. Whichever thread of their process ticks next gives them one. */
	volatile struct ring_task wanted[RING_MAX_THREADS];
	_Alignas(4096) uint8_t data[RING_LANES][RING_LANE_SIZE];
};

static inline uint64_t ring_key(int segment, uint32_t token)
{
	return (uint64_t)token << 32 | (uint32_t)segment;
}

static inline uint64_t ring_aligned(uint64_t size)
{
	return (size + 7) & ~UINT64_C(7);
}
