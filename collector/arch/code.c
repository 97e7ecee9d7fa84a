#include "config.h"

#include "collector/arch/code.h"

#include <string.h>

#define ENDBR "\xf3\x0f\x1e\xfa"
#define PUSH_FP "\x55"
#define SET_FP "\x48\x89\xe5"
#define SYSCALL "\x0f\x05"
#define RETURN "\xc3"
#define ADD_SP_8 "\x48\x83\xc4"
#define SUB_SP_8 "\x48\x83\xec"
#define SUB_SP_32 "\x48\x81\xec"

#define HAS(code, at, literal) has_bytes(code, at, literal, sizeof(literal) - 1)
#define FIND(code, from, to, literal) find_bytes(code, from, to, literal, sizeof(literal) - 1)
#define NOT_FOUND SIZE_MAX

enum {
	MAX_PROLOGUE_SIZE = 128
};

/* @at may have wrapped below zero. */
static bool has_bytes(struct code code, size_t at, const char *bytes, size_t size)
{
	return at <= code.size && size <= code.size - at && !memcmp(code.bytes + at, bytes, size);
}

static size_t find_bytes(struct code code, size_t from, size_t to, const char *bytes, size_t size)
{
	for (size_t at = from; at < to && at < code.size; at++)
		if (at + size <= to && has_bytes(code, at, bytes, size))
			return at;
	return NOT_FOUND;
}

static int32_t read_32(const uint8_t *bytes)
{
	int32_t value;

	memcpy(&value, bytes, sizeof(value));
	return value;
}

/* The size of a ModRM byte with all that it brings along, of which @left bytes can be read. */
static size_t operand_size(const uint8_t *operand, size_t left)
{
	const unsigned mode = operand[0] >> 6, base = operand[0] & 7;
	const bool has_index = mode != 3 && base == 4;

	if (mode == 0 && (has_index ? left > 1 && (operand[1] & 7) == 5 : base == 5))
		return 5 + has_index;
	return 1 + has_index + (mode == 1 ? 1 : mode == 2 ? 4 : 0);
}

enum call_kind code_call_before(struct code code, int32_t *ret_distance)
{
	if (code.at > code.size)
		return CALL_NONE;
	const uint8_t *end = code.bytes + code.at;

	if (code.at >= 5 && end[-5] == 0xe8) {
		*ret_distance = read_32(end - 4);
		return CALL_DIRECT;
	}
	for (size_t size = 2; size <= CODE_MAX_CALL_SIZE && size <= code.at; size++) {
		const uint8_t *call = end - size;

		if (call[0] == 0xff && (call[1] >> 3 & 7) == 2 &&
		    operand_size(call + 1, size - 1) == size - 1)
			return CALL_INDIRECT;
	}
	return CALL_NONE;
}

bool code_is_signal_return(struct code code)
{
	/* mov $SYS_rt_sigreturn, %rax */
	return HAS(code, code.at, "\x48\xc7\xc0\x0f\0\0\0" SYSCALL) ||
	       HAS(code, code.at, "\xb8\x0f\0\0\0" SYSCALL);
}

bool code_is_context_start(struct code code)
{
	const size_t at = code.at + (HAS(code, code.at, ENDBR) ? 4 : 0);

	/* mov %rbx, %rsp; mov (%rsp), %rdi; test %rdi, %rdi */
	return HAS(code, at, "\x48\x89\xdc\x48\x8b\x3c\x24\x48\x85\xff");
}

bool code_is_after_clone(struct code code)
{
	/* syscall; test %rax, %rax; jl error; jz child; ret */
	for (size_t past = 0; past <= 9; past++)
		if (HAS(code, code.at - past, SYSCALL "\x48\x85\xc0\x7c") &&
		    HAS(code, code.at - past + 7, "\x74\x01" RETURN))
			return true;
	return false;
}

size_t code_entry_size(struct code code)
{
	const size_t at = code.at + (HAS(code, code.at, ENDBR) ? 4 : 0);
	size_t last;

	/* glibc's loader: mov %rsp, %rdi; call _dl_start; ...; jmp *%r12 */
	if (HAS(code, at, "\x48\x89\xe7\xe8")) {
		last = FIND(code, at, code.size, "\x41\xff\xe4");
		return last == NOT_FOUND ? 0 : last + 3 - code.at;
	}
	/* The ABI has a program clear %rbp first. It aligns the stack, and then calls for good. */
	if (!HAS(code, at, "\x31\xed") && !HAS(code, at, "\x48\x31\xed"))
		return 0;
	last = FIND(code, at, code.size, "\x48\x83\xe4\xf0");
	for (struct code call = { code.bytes, code.size, last }; call.at <= code.size; call.at++)
		if (code_call_before(call, &(int32_t){ 0 }) != CALL_NONE)
			return call.at - code.at;
	return 0;
}

int code_return_depth(struct code code)
{
	if (HAS(code, code.at, RETURN) || HAS(code, code.at, "\xf3" RETURN) ||
	    HAS(code, code.at, ENDBR) || HAS(code, code.at, PUSH_FP SET_FP))
		return 0;
	return HAS(code, code.at - 1, PUSH_FP SET_FP) ? 8 : -1;
}

int code_init_return_depth(struct code code)
{
	const bool has_padded = FIND(code, 0, code.at, SUB_SP_8 "\x08") != NOT_FOUND;

	return has_padded && !HAS(code, code.at, RETURN) ? 8 : 0;
}

bool code_has_frame_setup(struct code code)
{
	return FIND(code, 0, code.at, PUSH_FP SET_FP) != NOT_FOUND;
}

/* Looks at every byte, not at every instruction, so it errs towards true. */
static bool moves_sp_freely(struct code code)
{
	for (size_t at = 0; at + 3 <= code.size; at++) {
		const uint8_t *bytes = code.bytes + at;

		/* sub %reg, %rsp; mov %reg, %rsp */
		if ((bytes[0] & 0xfb) == 0x48 && (bytes[1] == 0x29 || bytes[1] == 0x89) &&
		    (bytes[2] & 0xc7) == 0xc4)
			return true;
		/* and $mask, %rsp */
		if (bytes[0] == 0x48 && (bytes[1] & 0xfd) == 0x81 && bytes[2] == 0xe4)
			return true;
	}
	return false;
}

/* The size of an instruction that compilers mix into a prologue and that leaves sp alone, or 0. */
static size_t bystander_size(struct code code, size_t at)
{
	const size_t prefix = at < code.size && (code.bytes[at] & 0xf0) == 0x40;

	if (at + prefix + 2 > code.size)
		return 0;
	const uint8_t *bytes = code.bytes + at + prefix;

	if ((bytes[0] & 0xf8) == 0xb8) /* mov $constant, %reg */
		return prefix + (prefix && code.bytes[at] & 8 ? 9 : 5);
	switch (bytes[0]) {
	case 0x31: /* xor */
	case 0x63: /* movslq */
	case 0x85: /* test */
	case 0x89: /* mov */
	case 0x8b:
	case 0x8d: /* lea */
		return prefix + 1 + operand_size(bytes + 1, code.size - at - prefix - 1);
	default:
		return 0;
	}
}

/* How much the instruction at *@at takes from sp, and move past it; -1 if it is none of these. */
static int64_t read_growth(struct code code, size_t *at)
{
	const size_t prefix = HAS(code, *at, "\x41"), other = bystander_size(code, *at);

	/* push %rbx, or one of %r12 to %r15 */
	if (prefix ? *at + 1 < code.size && (code.bytes[*at + 1] & 0xfc) == 0x54
		   : HAS(code, *at, "\x53")) {
		*at += prefix + 1;
		return 8;
	}
	if (HAS(code, *at, ADD_SP_8 "\x80")) { /* add $-128, %rsp */
		*at += 4;
		return 128;
	}
	if (HAS(code, *at, SUB_SP_8) && *at + 4 <= code.size) {
		*at += 4;
		return (int8_t)code.bytes[*at - 1];
	}
	if (HAS(code, *at, SUB_SP_32) && *at + 7 <= code.size) {
		*at += 7;
		return read_32(code.bytes + *at - 4);
	}
	*at += other;
	return other ? 0 : -1;
}

/* A large subtraction after the prologue is an alloca of constant size, or a stack probe. */
static bool grows_later(struct code code, size_t from)
{
	for (size_t at = from; at + 4 <= code.size; at++)
		if (HAS(code, at, SUB_SP_32) ||
		    (HAS(code, at, SUB_SP_8) && code.bytes[at + 3] != 8))
			return true;
	return false;
}

struct frame_shape code_frame_shape(struct code code)
{
	const size_t setup = FIND(code, 0, MAX_PROLOGUE_SIZE, SET_FP);
	size_t at = setup + sizeof(SET_FP) - 1;
	int64_t size = 0, growth = 0;

	if (setup == NOT_FOUND || at > code.at)
		return (struct frame_shape){ .is_variable = true };
	/* What follows the room for the locals is for arguments. So may an odd word be. */
	while (at < code.at && growth <= 8 && (growth = read_growth(code, &at)) >= 0)
		size += growth;
	return (struct frame_shape){
		.size = (uint32_t)size & ~15U,
		.released = HAS(code, code.at, ADD_SP_8) && code.at + 4 <= code.size
				    ? code.bytes[code.at + 3]
				    : 0,
		.is_variable = moves_sp_freely(code) || grows_later(code, at),
	};
}
