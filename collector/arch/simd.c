#include "config.h"

#include "collector/arch/simd.h"

#include <stddef.h>

enum {
	MAX_PREFIXES = 10,
	MAP_0F = 1,
	MAP_0F38 = 2,
	MAP_0F3A = 3,
	OPCODE_COMPARE = 0xc2,
	RETURN = 0xc3,
	RM_HAS_SIB = 4,
	RM_RELATIVE = 5,
	NUMBER_OF_RSP = 4,
	NUMBER_OF_RBX = 3,
	NUMBER_OF_RSI = 6,
	NUMBER_OF_RDI = 7,
};

STEPPED_THROUGH struct simd_instruction simd_decode(const uint8_t *code, uint8_t first)
{
	struct simd_instruction found = { 0 };
	unsigned at = 0, byte = first, map = MAP_0F;

	BEGIN_STEPPED_THROUGH();
	/* Segments, sizes, the repeats that select a data type, and REX, which counts if last. */
	while (at < MAX_PREFIXES && ((byte & 0xe7) == 0x26 || (byte & 0xfc) == 0x64 ||
				     (byte & 0xfe) == 0xf2 || (byte & 0xf0) == 0x40)) {
		found.extends_base = (byte & 0xf1) == 0x41;
		byte = code[++at];
	}
	if (byte == 0x0f) {
		byte = code[++at];
		map = byte == 0x38 ? MAP_0F38 : byte == 0x3a ? MAP_0F3A : MAP_0F;
		at += map != MAP_0F;
	} else if (byte == 0xc5) {
		at += 2;
	} else if (byte == 0xc4 || byte == 0x62) {
		map = code[at + 1] & 7;
		found.extends_base = !(code[at + 1] & 0x20);
		at += byte == 0xc4 ? 3 : 4;
	} else {
		return found;
	}

	const bool has_immediate = map == MAP_0F3A || (map == MAP_0F && code[at] == OPCODE_COMPARE);
	const unsigned modrm = code[++at], mode = modrm >> 6;
	found.modrm_at = (uint8_t)at;

	const unsigned base = mode != 3 && (modrm & 7) == RM_HAS_SIB ? code[++at] & 7 : modrm & 7;
	at += mode == 1 ? 1 : mode == 2 || (mode == 0 && base == RM_RELATIVE) ? 4 : 0;
	at += 1 + has_immediate;
	found.length = at <= SIMD_MAX_LENGTH ? (uint8_t)at : 0;
	return found;
}

/* Neither the operand that a conversion may write, nor the index. */
static unsigned spare_register(unsigned operand, unsigned index)
{
	if (operand != NUMBER_OF_RSI && index != NUMBER_OF_RSI)
		return NUMBER_OF_RSI;
	return operand != NUMBER_OF_RDI && index != NUMBER_OF_RDI ? NUMBER_OF_RDI : NUMBER_OF_RBX;
}

/* The displacement is then 0, so that instructions that differ only in it share a copy. */
static int32_t take_displacement(uint8_t *bytes)
{
	uint32_t value = 0;

	for (size_t i = 0; i < sizeof(value); i++) {
		value |= (uint32_t)bytes[i] << 8 * i;
		bytes[i] = 0;
	}
	return (int32_t)value;
}

struct simd_copy simd_relocate(const uint8_t *code, uint8_t first,
			       struct simd_instruction instruction, uint64_t sp)
{
	struct simd_copy copy = { .code = { first }, .base = SIMD_NO_BASE };
	uint8_t *const modrm = &copy.code[instruction.modrm_at], *const sib = modrm + 1;

	/* Volatile, or the compiler would call libc for it. */
	for (size_t i = 1; i < instruction.length; i++)
		copy.code[i] = ((const volatile uint8_t *)code)[i];
	copy.code[instruction.length] = RETURN;

	const unsigned mode = *modrm >> 6, operand = *modrm >> 3 & 7, rm = *modrm & 7;
	if (mode == 0 && rm == RM_RELATIVE) {
		const unsigned base = spare_register(operand, operand);

		*modrm = (uint8_t)(2 << 6 | operand << 3 | base);
		copy.base = (int)base + (instruction.extends_base ? 8 : 0);
		copy.base_value = (uint64_t)(code + instruction.length + take_displacement(sib));
	} else if (mode != 3 && rm == RM_HAS_SIB && (*sib & 7) == NUMBER_OF_RSP &&
		   !instruction.extends_base) {
		copy.base = (int)spare_register(operand, *sib >> 3 & 7);
		copy.base_value = sp;
		*sib = (uint8_t)((*sib & ~7) | copy.base);
	}
	return copy;
}
