/* Runs an FDE's instructions up to one pc. Safe in a signal handler and on damaged input. */
#pragma once

#include "collector/arch/registers.h"
#include "collector/unwind/cfi.h"

enum place_kind {
	PLACE_SAME,
	PLACE_UNDEFINED,
	PLACE_AT_CFA,	     /* saved at the CFA plus `value` */
	PLACE_IN_REGISTER,   /* in register `value` */
	PLACE_AT_EXPRESSION, /* saved where the expression says */
	PLACE_IS_EXPRESSION, /* the expression gives the value itself */
	PLACE_IS_CFA,	     /* the CFA plus `value` */
};

/* Where the caller's value of a register is. For expressions, see cfi_row_expression(). */
struct place {
	int32_t value;
	uint8_t kind;
	bool was_above_sp; /* PLACE_AT_CFA: pushed, as opposed to stored in the red zone */
};

struct cfi_row {
	struct place cfa; /* PLACE_IN_REGISTER, plus `cfa_offset`, or PLACE_IS_EXPRESSION */
	int32_t cfa_offset;
	struct place registers[REGISTER_COUNT];
};

bool cfi_row_at(const struct cfi_fde *fde, uint64_t pc, struct cfi_row *ret);
struct dwarf_reader cfi_row_expression(const struct cfi_fde *fde, struct place place);
