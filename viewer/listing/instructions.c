#include "config.h"

#include "viewer/listing/instructions.h"

#include <capstone/capstone.h>

#include "collector/base/buffer.h"

enum {
	VEX_SHORT = 0xc5,
	VEX_LONG = 0xc4,
	EVEX = 0x62,
};

/* Capstone lacks many AVX-512 instructions. Knowing their length keeps what follows in step. */
static size_t vector_instruction_size(struct cursor code)
{
	const uint8_t *start = code.next;
	const uint8_t escape = cursor_u8(&code), first = cursor_u8(&code);
	const unsigned map = escape == VEX_SHORT ? 1 : first & 7;

	if (escape != VEX_SHORT && escape != VEX_LONG && escape != EVEX)
		return 0;
	cursor_bytes(&code, escape == EVEX ? 2 : escape == VEX_LONG);
	const uint8_t opcode = cursor_u8(&code), modrm = cursor_u8(&code);
	const unsigned mode = modrm >> 6;
	const unsigned base = (mode != 3 && (modrm & 7) == 4 ? cursor_u8(&code) : modrm) & 7;
	cursor_bytes(&code, mode == 2 || (mode == 0 && base == 5) ? 4 : mode == 1);
	cursor_bytes(&code, map == 3 || (map == 1 && ((opcode & 0xfc) == 0x70 || opcode == 0xc2 ||
						      (opcode >= 0xc4 && opcode <= 0xc6))));
	return code.failed ? 0 : (size_t)(code.next - start);
}

static struct instruction unknown(struct cursor code, uint64_t address)
{
	struct instruction instruction = { .address = address,
					   .bytes = code.next,
					   .size = vector_instruction_size(code) ?: 1 };
	struct buffer text = { 0 };

	for (size_t i = 0; i < instruction.size; i++)
		buffer_printf(&text, "%s0x%02x", i ? ", " : ".byte   ", code.next[i]);
	instruction.text = buffer_take_string(&text);
	return instruction;
}

static struct instruction known(csh handle, const cs_insn *decoded, const uint8_t *bytes)
{
	const cs_x86_op *operand = &decoded->detail->x86.operands[0];
	struct instruction instruction = {
		.address = decoded->address,
		.bytes = bytes,
		.size = decoded->size,
		.is_call = cs_insn_group(handle, decoded, CS_GRP_CALL),
		.text = *decoded->op_str ? xasprintf("%-7s %s", decoded->mnemonic, decoded->op_str)
					 : xstrdup(decoded->mnemonic),
	};

	if (decoded->detail->x86.op_count != 1 ||
	    !(instruction.is_call || cs_insn_group(handle, decoded, CS_GRP_JUMP) ||
	      cs_insn_group(handle, decoded, CS_GRP_BRANCH_RELATIVE)))
		return instruction;
	if (operand->type == X86_OP_IMM)
		instruction.target = operand->imm;
	else if (operand->type == X86_OP_MEM && operand->mem.base == X86_REG_RIP)
		instruction.slot = decoded->address + decoded->size + operand->mem.disp;
	return instruction;
}

struct error *instructions_decode(instruction_list *list, struct cursor code, uint64_t address)
{
	csh handle;
	const cs_err status = cs_open(CS_ARCH_X86, CS_MODE_64, &handle);

	if (status != CS_ERR_OK)
		return error_new("cannot start the disassembler: %s", cs_strerror(status));
	cs_option(handle, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);
	cs_option(handle, CS_OPT_DETAIL, CS_OPT_ON);
	cs_insn *decoded = cs_malloc(handle);
	while (cursor_left(&code)) {
		const size_t vector_size = vector_instruction_size(code);
		const uint8_t *next = code.next;
		size_t left = cursor_left(&code);
		uint64_t at = address;
		/* It also gets the length of a few wrong. */
		const bool is_known = cs_disasm_iter(handle, &next, &left, &at, decoded) &&
				      (*code.next != EVEX || decoded->size == vector_size);

		vector_push(list,
			    is_known ? known(handle, decoded, code.next) : unknown(code, address));
		cursor_bytes(&code, vector_last(list).size);
		address += vector_last(list).size;
	}
	cs_free(decoded, 1);
	cs_close(&handle);
	return NULL;
}

void instructions_deinit(instruction_list *list)
{
	vector_for_each (instruction, list)
		free(instruction->text);
	vector_deinit(list);
}
