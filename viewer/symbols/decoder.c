#include "config.h"

#include "viewer/symbols/decoder.h"

#include "collector/base/alloc.h"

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

struct error *decoder_init(struct decoder *decoder, cs_opt_value syntax)
{
	const cs_err status = cs_open(CS_ARCH_X86, CS_MODE_64, &decoder->handle);

	if (status != CS_ERR_OK)
		return error_new("cannot start the disassembler: %s", cs_strerror(status));
	cs_option(decoder->handle, CS_OPT_SYNTAX, syntax);
	cs_option(decoder->handle, CS_OPT_DETAIL, CS_OPT_ON);
	decoder->decoded = cs_malloc(decoder->handle);
	return NULL;
}

void decoder_deinit(struct decoder *decoder)
{
	if (!decoder->decoded)
		return;
	cs_free(TAKE(decoder->decoded), 1);
	cs_close(&decoder->handle);
}

const cs_insn *decoder_read(struct decoder *decoder, struct cursor code, uint64_t address,
			    size_t *ret_size)
{
	const size_t vector_size = vector_instruction_size(code);
	const uint8_t *next = code.next;
	size_t left = cursor_left(&code);
	/* It also gets the length of a few wrong. */
	const bool is_known =
		cs_disasm_iter(decoder->handle, &next, &left, &address, decoder->decoded) &&
		(*code.next != EVEX || decoder->decoded->size == vector_size);

	*ret_size = is_known ? decoder->decoded->size : MAX(vector_size, 1);
	return is_known ? decoder->decoded : NULL;
}
