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
	uint64_t delay;	     /* for how long we kept the CPU from the thread */
};

/* Needs the first group of fields. After true, call snapshot_take and snapshot_close. */
bool snapshot_open(struct snapshot *snapshot);
/* A job for a thread of its own, which it binds to the CPU. It gives up within milliseconds. */
void snapshot_take(void *context);
/* Leaves `stack`, whose memory the next snapshot uses again. */
void snapshot_close(struct snapshot *snapshot);
