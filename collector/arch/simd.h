/* Just enough decoding of SSE, AVX and AVX-512 arithmetic to run an instruction elsewhere. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
	SIMD_MAX_LENGTH = 15,
	SIMD_NO_BASE = -1,
};

struct simd_instruction {
	uint8_t length;
	uint8_t modrm_at;
	bool extends_base; /* the B bit of its REX, VEX or EVEX prefix */
};

/* A copy that depends neither on where it lies nor on the stack pointer. */
struct simd_copy {
	uint8_t code[SIMD_MAX_LENGTH + 1]; /* ends in a return, then zeroes */
	int base;	     /* the register, as instructions number them, that must hold... */
	uint64_t base_value; /* ...this while it runs; or SIMD_NO_BASE */
};

/*
 * @first stands for code[0], where a debugger may have a breakpoint. No byte beyond the
 * instruction is read. The length is 0 if it is not of this family.
 */
struct simd_instruction simd_decode(const uint8_t *code, uint8_t first);
/* For a decoded instruction at @code, about to run with the stack pointer @sp. */
struct simd_copy simd_relocate(const uint8_t *code, uint8_t first,
			       struct simd_instruction instruction, uint64_t sp);

/*
 * GDB's `next` single-steps through a function that starts with this, as it does through a signal
 * trampoline, instead of stopping there. It can have nothing inlined, and call only its like.
 */
#define STEPPED_THROUGH __attribute__((noinline))
#define BEGIN_STEPPED_THROUGH() __asm__ volatile(".cfi_signal_frame")
