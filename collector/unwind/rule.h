/* How to get from one pc to its caller, in a few bytes. Safe in a signal handler. */
#pragma once

#include "collector/arch/registers.h"
#include "collector/unwind/cfi.h"

enum rule_kind {
	RULE_NONE,
	RULE_OUTERMOST,
	RULE_OFFSET,	      /* CFA = base + offset; the return address lies just below the CFA */
	RULE_INDIRECT,	      /* the same, with CFA = *(base + offset) + extra */
	RULE_RETURN_REGISTER, /* CFA = base + offset; the return address is in register `extra` */
	RULE_SIGNAL,	      /* the kernel's signal frame lies at sp */
	RULE_CLONE, /* just after clone: RULE_OFFSET in the parent, outermost in the child */
	/* The rest are beyond frame_step(). */
	RULE_COMPLEX,	    /* sound CFI that does not reduce */
	RULE_STUB,	    /* no CFI: code that has pushed at most two words */
	RULE_FRAME_POINTER, /* no CFI */
};

struct rule {
	int32_t offset;
	uint8_t kind, base, extra;
	/* These have a bit for each of preserved_registers. */
	uint8_t saved;	       /* the caller's value is in a slot */
	uint8_t saved_from_fp; /* its slot counts from the frame pointer, not from the CFA */
	uint8_t lost;
	int16_t slots[PRESERVED_COUNT]; /* in words */
};

/* The rule of code whose return address lies @depth bytes above sp. */
static inline struct rule rule_at_depth(int32_t depth)
{
	return (struct rule){ .kind = RULE_OFFSET, .base = REGISTER_SP, .offset = depth + 8 };
}

/* @rule for a frame that has its caller's frame pointer just below the return address. */
static inline struct rule rule_with_saved_fp(struct rule rule)
{
	for (unsigned i = 0; i < PRESERVED_COUNT; i++) {
		if (preserved_registers[i] == REGISTER_FP) {
			rule.saved |= 1U << i;
			rule.slots[i] = -2;
		} else {
			rule.lost |= 1U << i;
		}
	}
	return rule;
}

static inline struct rule rule_by_frame_pointer(void)
{
	return rule_with_saved_fp(
		(struct rule){ .kind = RULE_OFFSET, .base = REGISTER_FP, .offset = 16 });
}

/* For a return address, @pc is the byte before it. RULE_NONE if the FDE is damaged. */
struct rule rule_from_fde(const struct cfi_fde *fde, uint64_t pc);
