/* An instruction, reduced to what finding a data address needs. This is x86-64. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Registers have their DWARF numbers, and addresses are those of the load object. */
enum {
	NO_REGISTER = 0xff,
	LOAD_BIAS = 0xfe, /* as a base: the displacement is an address in the object */
};

struct reference {
	uint8_t base, index, scale;
	bool is_narrow; /* cut to 32 bits */
	int64_t displacement;
};

enum step_flow {
	FLOW_QUICK, /* goes on to the next instruction */
	FLOW_SLOW,  /* the same, but takes long by itself, as a division does */
	FLOW_BRANCH,
	FLOW_JUMP,
	FLOW_TABLE_JUMP, /* through a register, or memory that is not a fixed slot */
	FLOW_LEAVE,	 /* a call, a return, a trap, a system call */
};

enum step_effect {
	EFFECT_OTHER,
	EFFECT_MOVE,
	EFFECT_MOVE_SIGNED,
	EFFECT_ADD,
	EFFECT_SUBTRACT,
	EFFECT_AND,
	EFFECT_SHIFT_LEFT,
	EFFECT_SHIFT_RIGHT,
};

struct step_instruction {
	uint64_t address, target; /* the target of a direct jump, or 0 */
	uint8_t size;
	enum step_flow flow;
	uint16_t written; /* a bit for each register */
	int8_t sp_change; /* of a push or a pop */
	bool is_repeated; /* a string instruction, which can be interrupted under way */
	bool is_padding;

	unsigned mode;	 /* enum access_mode; 0 if it touches no memory */
	unsigned status; /* enum access_status */
	struct reference memory;

	/* destination = destination EFFECT source, where that is simple. */
	enum step_effect effect;
	uint8_t destination, destination_bits, source_bits;
	bool source_is_loaded; /* from the address that `source` gives */
	struct reference source;
};

/* Whether this build can decode instructions. */
bool step_can_decode(void);
/* False if @code does not begin with an instruction. */
bool step_decode(const uint8_t *code, size_t size, uint64_t address, struct step_instruction *ret);
