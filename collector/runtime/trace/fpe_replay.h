/*
 * Runs the instruction that trapped, inside the handler, on the registers in the signal's frame
 * and with every exception masked. Every signal must be blocked.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

#include "collector/arch/simd.h"

/* The flags of MXCSR. The x87 has the same ones, and its masks in their place. */
enum {
	FLAG_INVALID = 0x01,
	FLAG_DIVIDE = 0x04,
	FLAG_OVERFLOW = 0x08,
	FLAG_UNDERFLOW = 0x10,
	FLAG_INEXACT = 0x20,
	ALL_FLAGS = 0x3f,
	TRACED_FLAGS = FLAG_INVALID | FLAG_DIVIDE | FLAG_OVERFLOW | FLAG_UNDERFLOW,
	MASK_SHIFT = 7, /* from a flag to its mask */
};

struct replay {
	const void *code;
	unsigned length;
	int base;
	uint64_t base_value;
};

/* Get the memory for copies of instructions. False if the system forbids it. */
bool replay_init(void);
/* For the instruction at the pc of @context, whose first byte is @first. False if it cannot be. */
bool replay_prepare(const ucontext_t *context, uint8_t first, struct replay *ret);
/* The flags that it would raise. */
unsigned replay_try(const struct replay *replay, const ucontext_t *context);
/* The same, and @context is then past the instruction, but with the MXCSR that it had. */
unsigned replay_commit(const struct replay *replay, ucontext_t *context);
