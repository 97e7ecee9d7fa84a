/* One step from a frame to its caller. Safe in a signal handler if `read` is. */
#pragma once

#include "collector/unwind/rule.h"

struct stack_memory {
	const uint8_t *copy; /* of the bytes from `start` */
	uint64_t start;
	size_t size;
	/* For every other address; may be NULL. */
	size_t (*read)(void *context, uint64_t address, void *out, size_t size);
	void *context;
	uint64_t wanted; /* the last address that could not be read */
};

struct frame {
	struct registers registers;
	/* Known registers whose `value` is the address of their slot. Few are ever loaded. */
	uint64_t spilled;
	bool is_return; /* the pc is a return address */
};

/* Unless it is STEP_DONE, the frame is unchanged. */
enum step {
	STEP_DONE,
	STEP_OUTERMOST,
	STEP_UNREADABLE,
	STEP_UNKNOWN_REGISTER,
	STEP_FAILED,
};

static inline uint64_t frame_pc(const struct frame *frame)
{
	return frame->registers.value[REGISTER_PC];
}

static inline uint64_t frame_sp(const struct frame *frame)
{
	return frame->registers.value[REGISTER_SP];
}

static inline void frame_set(struct frame *frame, unsigned number, uint64_t value)
{
	registers_set(&frame->registers, number, value);
	frame->spilled &= ~(UINT64_C(1) << number);
}

bool stack_memory_word(struct stack_memory *memory, uint64_t address, uint64_t *ret);
enum step frame_get(const struct frame *frame, struct stack_memory *memory, unsigned number,
		    uint64_t *ret);
enum step frame_step(struct frame *frame, const struct rule *rule, struct stack_memory *memory);
