/* Steps through a JVM's frames, and finds the Java methods that run in each. */
#pragma once

#include "collector/sources/process.h"
#include "collector/unwind/unwinder.h"

/* Fits code_guide.explain, with the process as context. */
bool java_explain(void *process, const struct frame *frame, struct stack_memory *memory,
		  struct rule *ret_rule, uint64_t *ret_note);

/* For a frame with a note: its FRAME_HOST or FRAME_SUPPORT, and @parent with its methods added. */
uint32_t java_flags(const struct unwound_frame *frame);
stack_id java_push_methods(struct process *process, stack_id parent,
			   const struct unwound_frame *frame);
