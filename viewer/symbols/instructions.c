#include "config.h"

#include "viewer/symbols/instructions.h"

#include "collector/base/buffer.h"
#include "viewer/symbols/decoder.h"

static struct instruction unknown(struct cursor code, uint64_t address, size_t size)
{
	struct instruction instruction = { .address = address, .bytes = code.next, .size = size };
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
	AUTO_DEINIT(decoder_deinit) struct decoder decoder = { 0 };
	struct error *err = decoder_init(&decoder, CS_OPT_SYNTAX_ATT);

	while (!err && cursor_left(&code)) {
		size_t size;
		const cs_insn *decoded = decoder_read(&decoder, code, address, &size);

		vector_push(list, decoded ? known(decoder.handle, decoded, code.next)
					  : unknown(code, address, size));
		cursor_bytes(&code, size);
		address += size;
	}
	return err;
}

void instructions_deinit(instruction_list *list)
{
	vector_for_each (instruction, list)
		free(instruction->text);
	vector_deinit(list);
}
