/*
 * A running thread's registers and whole stack, without ptrace or a signal. The reader waits on the
 * thread's own CPU for a perf sample of it, so that the sample's interrupt hands that CPU over. The
 * thread then stands where it was sampled, as under any preemption, while its stack is read.
 */
#pragma once

#include <sys/types.h>

#include "collector/arch/registers.h"
#include "collector/base/buffer.h"
#include "collector/sources/perf/ring.h"

enum {
	MAX_SNAPSHOTS = 8
};

struct snapshot {
	pid_t tid;
	uint32_t cpu;
	int memory_fd;
	uint64_t start, end; /* of the mapping that holds the stack */
	size_t limit;	     /* of the bytes to read */

	struct perf_ring ring;
	bool is_taken;
	struct registers registers;
	struct buffer stack; /* from the stack pointer upwards */
};

/* Threads that share a CPU. There is no telling which of them will run next. */
struct snapshot_round {
	struct snapshot snapshots[MAX_SNAPSHOTS];
	size_t count;
	uint64_t delay; /* for how long we kept the CPU from them */
};

/* Needs the first group of fields. After true, call snapshot_take and snapshot_close. */
bool snapshot_open(struct snapshot *snapshot);
/*
 * Take one snapshot of a round, if that can be done within milliseconds. A job for a thread of its
 * own, which it binds to the CPU.
 */
void snapshot_take(void *context);
void snapshot_close(struct snapshot *snapshot);
