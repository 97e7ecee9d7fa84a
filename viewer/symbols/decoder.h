/* Steps through x86-64 code with capstone, and keeps in step where capstone cannot. */
#pragma once

#include <capstone/capstone.h>

#include "collector/base/cursor.h"
#include "collector/base/error.h"

struct decoder {
	csh handle;
	cs_insn *decoded;
};

/* The @syntax also sets the order of the operands. */
MUST_CHECK struct error *decoder_init(struct decoder *decoder, cs_opt_value syntax);
void decoder_deinit(struct decoder *decoder);

/*
 * The instruction at the start of @code, which is not empty, with its details; or NULL if it is
 * unknown. It is valid until the next call. Either way *@ret_size is how far to step.
 */
const cs_insn *decoder_read(struct decoder *decoder, struct cursor code, uint64_t address,
			    size_t *ret_size);
