/*
 * Compiled expressions: a list of operations, each of which comes after its inputs. Names, labels
 * and stacks are settled in compiling, so that running one is arithmetic on columns.
 */
#pragma once

#include "viewer/analysis/filter/intervals.h"
#include "viewer/analysis/session.h"

/* The value of what an event does not have. */
#define UNKNOWN_VALUE INT64_C(-1)

enum opcode {
	OP_CONSTANT,
	OP_THREAD,
	OP_LWP,
	OP_CPU,
	OP_PID,
	OP_EXPERIMENT,
	OP_RANK,
	OP_SAMPLE,
	OP_TIME,
	OP_ADDRESS,
	OP_OPENMP_REGION,
	OP_OPENMP_TASK,
	OP_FIELD,
	OP_TICKS, /* of the clock, in a field of time */
	OP_STACK_TEST,
	OP_DATA_TEST,

	OP_WITHIN, /* one input */

	OP_MULTIPLY, /* two inputs, from here on */
	OP_DIVIDE,
	OP_REMAINDER,
	OP_ADD,
	OP_SUBTRACT,
	OP_SHIFT_LEFT,
	OP_SHIFT_RIGHT,
	OP_LESS,
	OP_LESS_EQUAL,
	OP_GREATER,
	OP_GREATER_EQUAL,
	OP_EQUAL,
	OP_NOT_EQUAL,
	OP_BIT_AND,
	OP_BIT_XOR,
	OP_BIT_OR,
	OP_AND,
	OP_OR,

	OP_CHOOSE, /* three */
};

struct operation {
	enum opcode code;
	uint32_t inputs[3];
	int64_t constant;
	const char *field;
	bool *by_node;	    /* OP_STACK_TEST: the answer for each node of the call paths */
	bool *by_place;	    /* OP_DATA_TEST: the same for each place of the data space */
	interval_set *sets; /* OP_WITHIN: one for each experiment, or one for all */
	size_t set_count;
	const char *text, *place; /* the expression, and where in it */
};

struct program {
	VECTOR(struct operation) operations;
	size_t stack_tests;
};

void program_deinit(struct program *program);
/* The program takes over what @operation points to. Returns its index. */
uint32_t program_add(struct program *program, struct operation operation);
/* Compile @text, which must outlive the program. *@ret is the operation that gives its value. */
MUST_CHECK struct error *program_compile(struct program *program, const struct session *session,
					 const char *text, uint32_t *ret);

size_t operation_input_count(enum opcode code);
/* An operator with two inputs, over @count pairs. Dividing by zero gives 0. */
void operation_apply(enum opcode code, const int64_t *a, const int64_t *b, int64_t *restrict out,
		     size_t count);
/* Add where @place is in @text to @err. */
MUST_CHECK struct error *error_at(struct error *err, const char *text, const char *place);
