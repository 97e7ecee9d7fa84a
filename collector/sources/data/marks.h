/* Where the instructions of a function begin, and which of them can be jumped to. */
#pragma once

#include "collector/sources/data/steps.h"
#include "collector/unwind/tables.h"

/* A tick is charged to a memory access across at most so many quick instructions. */
enum {
	LOOK_PAST = 2
};

enum code_mark {
	MARK_START = 1,
	MARK_TARGET = 2,
	MARK_AFTER_ACCESS = 4, /* a jump to it may closely follow a memory access */
};

struct marked_code {
	uint64_t start, size;
	uint8_t *bytes, *marks;
};

/* The marks end where the code cannot be decoded. Call marked_code_deinit() in any case. */
void marked_code_init(struct marked_code *code, struct tables *tables, const struct cfi_fde *fde);
void marked_code_deinit(struct marked_code *code);

static inline bool marked_code_decode(const struct marked_code *code, uint64_t at,
				      struct step_instruction *ret)
{
	return step_decode(code->bytes + at, code->size - at, code->start + at, ret);
}
