/* Turns a thread's registers and stack into frames. No frame is ever invented. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "collector/arch/registers.h"
#include "collector/object/address_space.h"

struct frame;
struct rule;
struct stack_memory;

/* Knows some runtime's generated code. */
struct code_guide {
	/* Whether it has set the rule. It may leave a note for the frame even if not. */
	bool (*explain)(void *context, const struct frame *frame, struct stack_memory *memory,
			struct rule *ret_rule, uint64_t *ret_note);
	void *context;
};

struct unwind_input {
	const struct address_space *space;
	struct registers registers; /* the pc and sp, and whichever others are known */
	const uint8_t *stack;	    /* a copy of the stack from sp upwards */
	size_t stack_size;
	bool is_return; /* the pc is a return address */
	/*
	 * Reads what the copy lacks and returns how many bytes it got. NULL unless the thread
	 * has stood still since the registers were taken.
	 */
	size_t (*read_memory)(void *context, uint64_t address, void *out, size_t size);
	void *context;
	struct code_guide guide; /* optional */
};

struct unwound_frame {
	struct object *object; /* NULL if the address lies in no mapping */
	uint64_t offset;
	uint64_t function; /* offset of the function's start, by its unwind table; 0 if unknown */
	uint64_t note;	   /* the guide's, or 0 */
	bool is_return;	   /* a return address, not the interrupted instruction */
	bool is_guessed;   /* found without unwind tables */
};

enum unwind_end {
	UNWIND_COMPLETE,    /* reached the thread's outermost frame */
	UNWIND_TOO_DEEP,    /* more frames than were asked for */
	UNWIND_SHORT_STACK, /* the next frame lies beyond the memory that was given */
	UNWIND_NO_RULE,	    /* nothing says where the caller is */
};

struct unwind_result {
	const struct unwound_frame *frames; /* innermost first; valid until the next call */
	size_t count;			    /* at least 1 */
	enum unwind_end end;
	uint64_t wanted_address; /* UNWIND_SHORT_STACK: what could not be read */
	uint64_t outer_sp;	 /* the stack reaches at least from sp to here */
};

/* Holds the rule caches. Destroy it before the objects that it has seen. */
struct unwinder;

struct unwinder *unwinder_create(void);
void unwinder_destroy(struct unwinder *unwinder);
/* NULL for an object without any. Valid until the next walk. */
struct tables *unwinder_tables(struct unwinder *unwinder, const struct object *object);
void unwinder_walk(struct unwinder *unwinder, const struct unwind_input *input, size_t max_frames,
		   struct unwind_result *ret);
