/* What the registers held a few instructions before a tick, as far as that can be proved. */
#pragma once

#include "collector/sources/data/steps.h"
#include "collector/unwind/unwinder.h"

enum {
	REPLAY_MAX_STEPS = 16
};

/* All @steps ran in a row, and left @input. Returns the registers before the one at @index. */
struct registers replay_before(const struct step_instruction *steps, size_t count, size_t index,
			       const struct unwind_input *input, uint64_t bias);
/* False, and *@ret is left alone, if a register that it needs is unknown. */
bool replay_address(const struct reference *reference, const struct registers *registers,
		    uint64_t bias, uint64_t *ret);
