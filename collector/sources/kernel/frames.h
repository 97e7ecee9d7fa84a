/*
 * Puts the kernel's frames above a user stack. A frame is an image and an offset in it, and each
 * function is named in the experiment when it is first seen, so no address of the kernel is stored.
 *
 * Ask perf for PERF_SAMPLE_CALLCHAIN with `exclude_callchain_user`. In a sample the chain comes
 * after the ids, the CPU and the period, and before the user registers.
 */
#pragma once

#include "collector/base/cursor.h"
#include "collector/sources/kernel/names.h"
#include "collector/writer/writer.h"

/* As perf gives it: innermost first, with context markers. It points into the sample. */
struct kernel_chain {
	const uint64_t *entries;
	size_t count;
};

struct kernel_chain kernel_chain_read(struct cursor *sample);

/* What one experiment has been told. */
struct kernel_frames;

/* Also gives the experiment the metric `kcpu`. Both must outlive the last push. */
struct kernel_frames *kernel_frames_create(struct kernel_names *names, struct writer *writer);
void kernel_frames_destroy(struct kernel_frames *frames);

/* @user is EMPTY_STACK for a kernel thread. It is the result if @chain has no kernel frame. */
stack_id kernel_frames_push(struct kernel_frames *frames, stack_id user, struct kernel_chain chain);
