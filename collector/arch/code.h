/* Recognises the few instruction sequences that unwinding needs. This is x86-64. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Some machine code and a position in it. */
struct code {
	const uint8_t *bytes;
	size_t size, at;
};

enum {
	CODE_MAX_CALL_SIZE = 7,
	CODE_MAX_ENTRY_SIZE = 96,
};

enum call_kind {
	CALL_NONE,
	CALL_DIRECT,
	CALL_INDIRECT,
};

/* What ends at the position. A direct call's target is *@ret_distance from there. */
enum call_kind code_call_before(struct code code, int32_t *ret_distance);

/* Code that is returned to without having made a call. */
bool code_is_signal_return(struct code code);
bool code_is_context_start(struct code code);

/* After the system call in glibc's clone and clone3, where their CFI has a gap. */
bool code_is_after_clone(struct code code);
/* How long the start-up code of a program or loader at the position is; 0 for other code. */
size_t code_entry_size(struct code code);

/* How far above sp the return address is, if the next instruction gives it away; else -1. */
int code_return_depth(struct code code);
/* The same anywhere in _init or _fini, which is all of @code. */
int code_init_return_depth(struct code code);
/* Whether a frame pointer is set up somewhere before the position. */
bool code_has_frame_setup(struct code code);

struct frame_shape {
	uint32_t size;	   /* the least distance from sp to the frame pointer, in the body */
	uint32_t released; /* from the stack just after the call: perhaps its arguments */
	bool is_variable;  /* by alloca or by alignment, or the prologue is not understood */
};

/* @code is a whole function that keeps a frame pointer, with the position after a call. */
struct frame_shape code_frame_shape(struct code code);
