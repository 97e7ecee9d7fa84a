/* What an x86-64 instruction does, as far as its timing and the flow of control go. */
#pragma once

#include "collector/base/cursor.h"
#include "collector/base/error.h"
#include "collector/base/vector.h"

enum operation_class {
	OPERATION_NOP,
	OPERATION_MOVE, /* a copy: a plain load or store, a push or a pop too */
	OPERATION_INTEGER,
	OPERATION_MULTIPLY, /* also counting and gathering bits */
	OPERATION_DIVIDE,
	OPERATION_FLOAT_ADD, /* also comparing and converting */
	OPERATION_FLOAT_MULTIPLY,
	OPERATION_FLOAT_DIVIDE,	  /* also square roots */
	OPERATION_FLOAT_FUNCTION, /* the x87's sines, logarithms and remainders */
	OPERATION_VECTOR,	  /* integers, logic and shuffles */
	OPERATION_STRING,	  /* with a `rep` prefix; each round counts as an execution */
	OPERATION_ATOMIC,	  /* also fences */
	OPERATION_SYSTEM,
	OPERATION_BRANCH, /* conditional */
	OPERATION_JUMP,
	OPERATION_CALL,
	OPERATION_RETURN,
	OPERATION_UNKNOWN,
	OPERATION_CLASS_COUNT,
};

/* The bits of a register_set. A part of a register stands for the whole. */
enum {
	REGISTER_FIRST_GENERAL = 0, /* rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8... */
	REGISTER_STACK_POINTER = 4,
	REGISTER_FIRST_VECTOR = 16,
	REGISTER_FIRST_MASK = 48,
	REGISTER_FLAGS = 56,
	REGISTER_COUNT,
};

enum {
	MAX_OPERATION_SIZE = 15,
	MNEMONIC_SIZE = 21,
};

typedef uint64_t register_set;

struct machine_op {
	uint64_t address;
	uint64_t target;	    /* of a direct jump, branch or call, or 0 */
	register_set reads, writes; /* as values; without the stack pointer of a push or a call */
	register_set address_reads; /* to form the address of its memory operand */
	enum operation_class class;
	uint8_t size;
	uint8_t memory_size; /* in bytes, of its memory operand */
	bool loads, stores;
	bool is_indirect;	      /* a jump or call through a register or memory */
	bool stops;		      /* the next instruction never follows it */
	char mnemonic[MNEMONIC_SIZE]; /* Intel's, which has no size */
};

typedef VECTOR(struct machine_op) operation_list;

/* Append all of @code, which is at @address. Unknown bytes become entries too. */
MUST_CHECK struct error *operations_decode(operation_list *list, struct cursor code,
					   uint64_t address);
/* In lower case, for people. */
const char *operation_class_name(enum operation_class class);
