#include "config.h"

#include "collector/sources/data/steps.h"

#include "collector/base/alloc.h"

#ifdef HAVE_ZYDIS

#include <Zydis/Zydis.h>
#include <string.h>

#include "collector/arch/registers.h"
#include "collector/format/kind_data.h"

static uint8_t number_of(ZydisRegister name)
{
	static const uint8_t numbers[] = { 0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15 };
	const ZydisRegister whole =
		ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);

	return whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15
		       ? numbers[whole - ZYDIS_REGISTER_RAX]
		       : NO_REGISTER;
}

static struct reference reference_of(const ZydisDecodedInstruction *decoded,
				     const ZydisDecodedOperandMem *memory, uint64_t next)
{
	const bool is_relative =
		memory->base == ZYDIS_REGISTER_RIP || memory->base == ZYDIS_REGISTER_EIP;

	return (struct reference){
		.base = is_relative ? LOAD_BIAS : number_of(memory->base),
		.index = number_of(memory->index),
		.scale = memory->scale,
		.is_narrow = decoded->address_width == 32,
		.displacement = (int64_t)((uint64_t)memory->disp.value + (is_relative ? next : 0)),
	};
}

static unsigned bit_of(ZydisRegister name)
{
	const uint8_t number = number_of(name);

	return number == NO_REGISTER ? 0 : 1U << number;
}

static bool is_slow(const ZydisDecodedInstruction *decoded)
{
	static const char *const parts[] = { "div",   "sqrt",	"fence",  "pause", "cpuid",
					     "rdtsc", "rdrand", "rdseed", "wait" };
	const char *name = ZydisMnemonicGetString(decoded->mnemonic);

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (strstr(name, parts[i]))
			return true;
	return decoded->meta.category == ZYDIS_CATEGORY_X87_ALU;
}

static enum step_flow flow_of(const ZydisDecodedInstruction *decoded,
			      const ZydisDecodedOperand *first)
{
	switch (decoded->meta.category) {
	case ZYDIS_CATEGORY_COND_BR:
		return FLOW_BRANCH;
	case ZYDIS_CATEGORY_UNCOND_BR:
		if (first->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
			return FLOW_JUMP;
		return first->type == ZYDIS_OPERAND_TYPE_MEMORY &&
				       first->mem.base == ZYDIS_REGISTER_RIP
			       ? FLOW_LEAVE
			       : FLOW_TABLE_JUMP;
	case ZYDIS_CATEGORY_CALL:
	case ZYDIS_CATEGORY_RET:
	case ZYDIS_CATEGORY_SYSCALL:
	case ZYDIS_CATEGORY_INTERRUPT:
		return FLOW_LEAVE;
	default:
		if (decoded->mnemonic == ZYDIS_MNEMONIC_UD2 ||
		    decoded->mnemonic == ZYDIS_MNEMONIC_HLT)
			return FLOW_LEAVE;
		return is_slow(decoded) ? FLOW_SLOW : FLOW_QUICK;
	}
}

/* These add a register to the operand's address, or touch the stack in ways of their own. */
static bool hides_address(const ZydisDecodedInstruction *decoded,
			  const ZydisDecodedOperand *operands)
{
	switch (decoded->mnemonic) {
	case ZYDIS_MNEMONIC_BT:
	case ZYDIS_MNEMONIC_BTC:
	case ZYDIS_MNEMONIC_BTR:
	case ZYDIS_MNEMONIC_BTS:
		return operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER;
	case ZYDIS_MNEMONIC_POP:
		return operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY;
	default:
		return decoded->mnemonic == ZYDIS_MNEMONIC_XLAT ||
		       decoded->mnemonic == ZYDIS_MNEMONIC_ENTER;
	}
}

/* Of two operands in memory, as in `movs`, the first counts. */
static void take_access(const ZydisDecodedInstruction *decoded, const ZydisDecodedOperand *operands,
			const ZydisDecodedOperand *operand, struct step_instruction *step)
{
	const bool is_first = !step->mode;

	step->mode |= (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ ? ACCESS_READS : 0) |
		      (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE ? ACCESS_WRITES : 0);
	if (!is_first)
		return;
	step->memory = reference_of(decoded, &operand->mem, step->address + step->size);
	if (operand->mem.segment == ZYDIS_REGISTER_FS || operand->mem.segment == ZYDIS_REGISTER_GS)
		step->status = ACCESS_THREAD_LOCAL;
	else if (operand->mem.type != ZYDIS_MEMOP_TYPE_MEM || hides_address(decoded, operands))
		step->status = ACCESS_SCATTERED;
	else if (decoded->meta.category == ZYDIS_CATEGORY_PUSH &&
		 operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN)
		step->memory.displacement = -operand->size / 8;
}

static enum step_effect effect_of(ZydisMnemonic mnemonic)
{
	switch (mnemonic) {
	case ZYDIS_MNEMONIC_MOV:
	case ZYDIS_MNEMONIC_MOVZX:
	case ZYDIS_MNEMONIC_LEA:
		return EFFECT_MOVE;
	case ZYDIS_MNEMONIC_MOVSX:
	case ZYDIS_MNEMONIC_MOVSXD:
	case ZYDIS_MNEMONIC_CDQE:
		return EFFECT_MOVE_SIGNED;
	case ZYDIS_MNEMONIC_ADD:
	case ZYDIS_MNEMONIC_INC:
		return EFFECT_ADD;
	case ZYDIS_MNEMONIC_SUB:
	case ZYDIS_MNEMONIC_DEC:
		return EFFECT_SUBTRACT;
	case ZYDIS_MNEMONIC_AND:
		return EFFECT_AND;
	case ZYDIS_MNEMONIC_SHL:
		return EFFECT_SHIFT_LEFT;
	case ZYDIS_MNEMONIC_SHR:
		return EFFECT_SHIFT_RIGHT;
	default:
		return EFFECT_OTHER;
	}
}

static void take_effect(const ZydisDecodedInstruction *decoded, const ZydisDecodedOperand *operands,
			struct step_instruction *step)
{
	const ZydisDecodedOperand *to = &operands[0], *from = &operands[1];

	if (!effect_of(decoded->mnemonic) || to->type != ZYDIS_OPERAND_TYPE_REGISTER ||
	    to->size < 32 || number_of(to->reg.value) == NO_REGISTER || step->status)
		return;
	step->destination = number_of(to->reg.value);
	step->destination_bits = (uint8_t)to->size;
	step->source_bits = 64;
	step->source = (struct reference){ NO_REGISTER, NO_REGISTER, .displacement = 1 };
	if (decoded->mnemonic == ZYDIS_MNEMONIC_INC || decoded->mnemonic == ZYDIS_MNEMONIC_DEC) {
		/* The source is that 1. */
	} else if (from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
		step->source.displacement = from->imm.value.s;
	} else if (from->type == ZYDIS_OPERAND_TYPE_MEMORY) {
		step->source = reference_of(decoded, &from->mem, step->address + step->size);
		step->source_is_loaded = step->mode != 0;
		step->source_bits = step->mode ? (uint8_t)from->size : 64;
	} else if (number_of(from->reg.value) != NO_REGISTER &&
		   (from->reg.value < ZYDIS_REGISTER_AH || from->reg.value > ZYDIS_REGISTER_BH)) {
		step->source =
			(struct reference){ number_of(from->reg.value), .index = NO_REGISTER };
		step->source_bits = (uint8_t)from->size;
	} else {
		return;
	}
	step->effect = effect_of(decoded->mnemonic);
}

static int8_t sp_change_of(const ZydisDecodedInstruction *decoded, const ZydisDecodedOperand *first)
{
	if (decoded->operand_width != 64 ||
	    (first->type == ZYDIS_OPERAND_TYPE_REGISTER && first->reg.value == ZYDIS_REGISTER_RSP))
		return 0;
	if (decoded->mnemonic == ZYDIS_MNEMONIC_PUSH)
		return -8;
	return decoded->mnemonic == ZYDIS_MNEMONIC_POP ? 8 : 0;
}

bool step_can_decode(void)
{
	return true;
}

bool step_decode(const uint8_t *code, size_t size, uint64_t address, struct step_instruction *ret)
{
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	ZydisDecodedInstruction decoded;
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code, size, &decoded, operands)))
		return false;
	*ret = (struct step_instruction){
		.address = address,
		.size = decoded.length,
		.flow = flow_of(&decoded, operands),
		.sp_change = sp_change_of(&decoded, operands),
		.is_repeated = decoded.attributes & (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE |
						     ZYDIS_ATTRIB_HAS_REPNE),
		.is_padding = decoded.mnemonic == ZYDIS_MNEMONIC_NOP,
	};
	for (size_t i = 0; i < decoded.operand_count && !ret->is_padding; i++) {
		const ZydisDecodedOperand *operand = &operands[i];

		if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
		    operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
			ret->written |= bit_of(operand->reg.value);
		if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operand->imm.is_relative &&
		    ret->flow != FLOW_LEAVE)
			ret->target = address + decoded.length + operand->imm.value.u;
		if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
		    operand->mem.type != ZYDIS_MEMOP_TYPE_AGEN)
			take_access(&decoded, operands, operand, ret);
	}
	/* The tables leave out that `cmps` and `scas` advance their registers. */
	if (decoded.meta.category == ZYDIS_CATEGORY_STRINGOP)
		ret->written |= bit_of(ZYDIS_REGISTER_RSI) | bit_of(ZYDIS_REGISTER_RDI);
	take_effect(&decoded, operands, ret);
	return true;
}

#else

bool step_can_decode(void)
{
	return false;
}

bool step_decode(const uint8_t *code UNUSED, size_t size UNUSED, uint64_t address UNUSED,
		 struct step_instruction *ret UNUSED)
{
	return false;
}

#endif
