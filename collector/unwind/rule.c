#include "config.h"

#include "collector/unwind/rule.h"

#include "collector/unwind/cfi_row.h"

/* DW_OP_* */
enum {
	OP_DEREF = 0x06,
	OP_CONST_1U = 0x08,
	OP_CONST_8S = 0x0f,
	OP_CONST_U = 0x10,
	OP_CONST_S = 0x11,
	OP_DUP = 0x12,
	OP_DROP = 0x13,
	OP_SWAP = 0x16,
	OP_AND = 0x1a,
	OP_MINUS = 0x1c,
	OP_MUL = 0x1e,
	OP_PLUS = 0x22,
	OP_PLUS_CONSTANT = 0x23,
	OP_SHL = 0x24,
	OP_XOR = 0x27,
	OP_EQ = 0x29,
	OP_GE = 0x2a,
	OP_NE = 0x2e,
	OP_LITERAL = 0x30,
	OP_LAST_LITERAL = 0x4f,
	OP_REGISTER_PLUS = 0x70,
};

static bool accept(struct dwarf_reader *code, uint8_t opcode)
{
	if (!dwarf_more(code) || *code->next != opcode)
		return false;
	code->next++;
	return true;
}

static bool is_finished(const struct dwarf_reader *code)
{
	return !code->failed && code->next == code->end;
}

static bool read_register_plus(struct dwarf_reader *code, uint8_t *ret_base, int32_t *ret_offset)
{
	*ret_base = dwarf_byte(code) - OP_REGISTER_PLUS;
	const int64_t offset = (int64_t)dwarf_sleb(code);

	*ret_offset = (int32_t)offset;
	return !code->failed && *ret_base < REGISTER_PC && offset == *ret_offset;
}

/* What linkers write for a PLT: ((pc & 15) >= N) << 3, as an entry pushes at its Nth byte. */
static bool reduce_plt(struct dwarf_reader code, uint64_t pc, struct rule *rule)
{
	if (!accept(&code, OP_REGISTER_PLUS + REGISTER_PC) || !accept(&code, 0) ||
	    !accept(&code, OP_LITERAL + 15) || !accept(&code, OP_AND))
		return false;
	const uint8_t pushed_from = dwarf_byte(&code) - OP_LITERAL;

	if (pushed_from > 15 || !accept(&code, OP_GE) || !accept(&code, OP_LITERAL + 3) ||
	    !accept(&code, OP_SHL) || !accept(&code, OP_PLUS) || !is_finished(&code))
		return false;
	return !__builtin_add_overflow(rule->offset, (pc & 15) >= pushed_from ? 8 : 0,
				       &rule->offset);
}

static bool reduce_cfa(const struct cfi_fde *fde, const struct cfi_row *row, uint64_t pc,
		       struct rule *rule)
{
	rule->kind = RULE_OFFSET;
	if (row->cfa.kind == PLACE_IN_REGISTER) {
		rule->base = (uint8_t)row->cfa.value;
		rule->offset = row->cfa_offset;
		return (uint32_t)row->cfa.value < REGISTER_PC;
	}
	struct dwarf_reader code = cfi_row_expression(fde, row->cfa);

	if (!read_register_plus(&code, &rule->base, &rule->offset))
		return false;
	if (!accept(&code, OP_DEREF))
		return is_finished(&code) || reduce_plt(code, pc, rule);
	const uint64_t extra = accept(&code, OP_PLUS_CONSTANT) ? dwarf_uleb(&code) : 0;

	rule->kind = RULE_INDIRECT;
	rule->extra = (uint8_t)extra;
	return extra <= UINT8_MAX && is_finished(&code);
}

static bool reduce_return(struct place place, struct rule *rule)
{
	if (place.kind == PLACE_IN_REGISTER && rule->kind == RULE_OFFSET) {
		rule->kind = RULE_RETURN_REGISTER;
		rule->extra = (uint8_t)place.value;
		return (uint32_t)place.value < REGISTER_PC;
	}
	return place.kind == PLACE_AT_CFA && place.value == -8;
}

static bool set_slot(struct rule *rule, unsigned index, int32_t offset)
{
	rule->saved |= 1U << index;
	rule->slots[index] = (int16_t)(offset / 8);
	return rule->slots[index] * 8 == offset;
}

/* Compilers go on saying that a register is saved after they have popped it. */
static bool is_popped(const struct rule *rule, struct place place)
{
	return rule->kind == RULE_OFFSET && rule->base == REGISTER_SP && place.was_above_sp &&
	       (int64_t)place.value + rule->offset < 0;
}

static bool reduce_preserved(const struct cfi_fde *fde, struct place place, unsigned index,
			     struct rule *rule)
{
	struct dwarf_reader code;
	int32_t offset;
	uint8_t base;

	switch (place.kind) {
	case PLACE_SAME:
		return true;
	case PLACE_UNDEFINED:
		rule->lost |= 1U << index;
		return true;
	case PLACE_AT_CFA:
		return is_popped(rule, place) || set_slot(rule, index, place.value);
	case PLACE_AT_EXPRESSION:
		code = cfi_row_expression(fde, place);
		rule->saved_from_fp |= 1U << index;
		return read_register_plus(&code, &base, &offset) && base == REGISTER_FP &&
		       is_finished(&code) && set_slot(rule, index, offset);
	default:
		return false;
	}
}

static bool reduce(const struct cfi_fde *fde, const struct cfi_row *row, uint64_t pc,
		   struct rule *rule)
{
	if (fde->is_signal_frame || row->registers[REGISTER_SP].kind != PLACE_SAME ||
	    !reduce_cfa(fde, row, pc, rule) || !reduce_return(row->registers[REGISTER_PC], rule))
		return false;
	for (unsigned i = 0; i < PRESERVED_COUNT; i++)
		if (!reduce_preserved(fde, row->registers[preserved_registers[i]], i, rule))
			return false;
	return true;
}

static bool is_kernel_signal_frame(const struct cfi_fde *fde, struct place pc)
{
	int32_t offset;
	uint8_t base;

	if (!fde->is_signal_frame || pc.kind != PLACE_AT_EXPRESSION)
		return false;
	struct dwarf_reader code = cfi_row_expression(fde, pc);

	return read_register_plus(&code, &base, &offset) && base == REGISTER_SP &&
	       offset == registers_signal_offset[REGISTER_PC];
}

/* No branch and no division: damaged input must not make an evaluator loop or trap. */
static bool is_harmless(struct dwarf_reader code)
{
	while (dwarf_more(&code)) {
		const uint8_t opcode = dwarf_byte(&code);

		switch (opcode) {
		case OP_CONST_1U ... OP_CONST_8S:
			dwarf_slice(&code, 1U << (opcode - OP_CONST_1U) / 2);
			break;
		case OP_CONST_U:
		case OP_CONST_S:
		case OP_PLUS_CONSTANT:
		case OP_REGISTER_PLUS ... OP_REGISTER_PLUS + REGISTER_PC:
			dwarf_uleb(&code);
			break;
		case OP_DEREF:
		case OP_DUP:
		case OP_DROP:
		case OP_SWAP:
		case OP_AND:
		case OP_MINUS:
		case OP_MUL ... OP_PLUS:
		case OP_SHL ... OP_XOR:
		case OP_EQ ... OP_NE:
		case OP_LITERAL ... OP_LAST_LITERAL:
			break;
		default:
			return false;
		}
	}
	return !code.failed;
}

static bool is_sound(const struct cfi_fde *fde, struct place place)
{
	if (place.kind == PLACE_AT_EXPRESSION || place.kind == PLACE_IS_EXPRESSION)
		return is_harmless(cfi_row_expression(fde, place));
	return place.kind != PLACE_IN_REGISTER || (uint32_t)place.value < REGISTER_COUNT;
}

struct rule rule_from_fde(const struct cfi_fde *fde, uint64_t pc)
{
	const struct rule none = { .kind = RULE_NONE };
	struct rule rule = none;
	struct cfi_row row;

	if (!cfi_row_at(fde, pc, &row))
		return none;
	if (row.registers[REGISTER_PC].kind == PLACE_UNDEFINED)
		return (struct rule){ .kind = RULE_OUTERMOST };
	if (row.cfa.kind == PLACE_SAME || row.registers[REGISTER_PC].kind == PLACE_SAME)
		return none;
	if (is_kernel_signal_frame(fde, row.registers[REGISTER_PC]))
		return (struct rule){ .kind = RULE_SIGNAL };
	if (reduce(fde, &row, pc, &rule))
		return rule;
	for (unsigned i = 0; i < REGISTER_COUNT; i++)
		if (!is_sound(fde, row.registers[i]))
			return none;
	return is_sound(fde, row.cfa) ? (struct rule){ .kind = RULE_COMPLEX } : none;
}
