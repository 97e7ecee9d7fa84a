/* From a thread's registers and memory to a stack id in its process's experiment. */
#pragma once

#include "collector/control/settings.h"
#include "collector/sources/process.h"
#include "collector/unwind/unwinder.h"
#include "collector/writer/archive.h"

struct captured_stack {
	stack_id id;
	bool is_truncated, is_guessed;
	bool is_unknown; /* even the innermost address lies in no mapping */
	enum unwind_end end;
	uint64_t wanted_address;     /* see struct unwind_result */
	uint64_t inner_sp, outer_sp; /* between them is stack; both 0 if not known */
};

/* These need a process that is recorded. This one fills in the `space` of @input. */
struct captured_stack stacks_capture(struct process *process, struct unwind_input *input);
/* The same without the frames of our runtime, for a call that passed through its hooks. */
struct captured_stack stacks_capture_call(struct process *process, struct unwind_input *input);
bool stacks_is_ours(const struct object *object);
/* For the outer part of a stack, in the `space` of @input. */
stack_id stacks_capture_callers(struct process *process, const struct unwind_input *input,
				size_t max_frames);
stack_id stacks_push_address(struct process *process, stack_id parent,
			     const struct address_space *space, uint64_t address, bool is_return);
/* @function is where the frame's function starts, or 0. */
stack_id stacks_push(struct process *process, stack_id parent, struct stored_frame frame,
		     uint64_t function);
stack_id stacks_push_artificial(struct process *process, stack_id parent,
				enum artificial_function function);
/* The calls that @a and @b share, down to the last function that both are in. */
stack_id stacks_shared_callers(struct process *process, stack_id a, stack_id b);

/* Its id in the experiment, where it is described when first met. */
uint32_t stacks_store_object(struct process *process, const struct object *object);
/* The id of the load object whose variables include @address, and where in it; or 0. */
uint32_t stacks_place_data(struct process *process, uint64_t address, uint64_t *ret_offset);
/* Describe @object, archive it as @mode says unless @archiver is NULL, and return its id. */
uint32_t stacks_write_object(struct writer *writer, struct archiver *archiver,
			     enum archive_mode mode, const struct object *object);

static inline uint32_t stacks_flags_of(const struct unwound_frame *frame)
{
	return (frame->is_return ? FRAME_RETURN : 0) | (frame->is_guessed ? FRAME_GUESSED : 0);
}

/* Describe and archive every mapped object, whether or not it has events. */
void stacks_store_mapped_objects(struct process *process);
