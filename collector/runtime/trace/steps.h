/* How to get from a pc to its caller, from the loaded objects' own tables and without a lock. */
#pragma once

#include <stdint.h>

/* Marks an address that is an interrupted instruction or an entry, not a return address. */
#define EXACT_PC (UINT64_C(1) << 63)

enum step_kind {
	BY_AGENT,   /* beyond us */
	BY_SP,	    /* the caller's sp is sp + offset */
	BY_FP,	    /* ... fp + offset */
	BY_FP_SLOT, /* ... *(fp + offset), in a function that aligns its stack */
	BY_SIGNAL_FRAME,
	BY_NOTHING, /* the outermost frame */
};

/* It fits the value of a struct cell. */
union short_step {
	uint64_t bits;
	struct {
		uint64_t kind : 3;
		uint64_t saves_fp : 1;
		/* In words; from fp with BY_FP_SLOT, otherwise from the caller's sp. */
		int64_t fp_slot : 12;
		int64_t offset : 28;
	};
};

/* Not safe in a signal handler, unlike the other. */
void steps_prepare(void);
union short_step steps_find(uint64_t pc);
