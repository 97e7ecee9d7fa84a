/* One step through libunwind, for the CFI that does not reduce to a rule. */
#pragma once

#include "collector/unwind/frame.h"

struct slow_stepper;

struct slow_stepper *slow_stepper_create(void);
void slow_stepper_destroy(struct slow_stepper *stepper);

/* @fde, in @section, covers the frame's pc once @bias is added to both. */
enum step slow_step(struct slow_stepper *stepper, const struct cfi_section *section,
		    const struct cfi_fde *fde, uint64_t bias, struct frame *frame,
		    struct stack_memory *memory);
