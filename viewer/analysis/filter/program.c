#include "config.h"

#include "viewer/analysis/filter/program.h"

#include "collector/base/text.h"

enum {
	QUOTED_LENGTH = 24
};

void program_deinit(struct program *program)
{
	vector_for_each (operation, &program->operations) {
		free(operation->by_node);
		free(operation->by_place);
		intervals_destroy_all(operation->sets, operation->set_count);
	}
	vector_deinit(&program->operations);
	program->stack_tests = 0;
}

uint32_t program_add(struct program *program, struct operation operation)
{
	vector_push(&program->operations, operation);
	return program->operations.count - 1;
}

size_t operation_input_count(enum opcode code)
{
	return code < OP_WITHIN ? 0 : code == OP_WITHIN ? 1 : code < OP_CHOOSE ? 2 : 3;
}

/* Signed overflow wraps, as it does in the machine. */
static int64_t quotient(int64_t a, int64_t b)
{
	return b == -1 ? (int64_t)(0 - (uint64_t)a) : b ? a / b : 0;
}

void operation_apply(enum opcode code, const int64_t *a, const int64_t *b, int64_t *restrict out,
		     size_t count)
{
#define EACH(opcode, result) \
	case opcode: \
		for (size_t i = 0; i < count; i++) \
			out[i] = (int64_t)(result); \
		break

	switch (code) {
		EACH(OP_MULTIPLY, (uint64_t)a[i] * (uint64_t)b[i]);
		EACH(OP_DIVIDE, quotient(a[i], b[i]));
		EACH(OP_REMAINDER, b[i] && b[i] != -1 ? a[i] % b[i] : 0);
		EACH(OP_ADD, (uint64_t)a[i] + (uint64_t)b[i]);
		EACH(OP_SUBTRACT, (uint64_t)a[i] - (uint64_t)b[i]);
		EACH(OP_SHIFT_LEFT, (uint64_t)b[i] < 64 ? (uint64_t)a[i] << b[i] : 0);
		EACH(OP_SHIFT_RIGHT, a[i] >> MIN((uint64_t)b[i], 63));
		EACH(OP_LESS, a[i] < b[i]);
		EACH(OP_LESS_EQUAL, a[i] <= b[i]);
		EACH(OP_GREATER, a[i] > b[i]);
		EACH(OP_GREATER_EQUAL, a[i] >= b[i]);
		EACH(OP_EQUAL, a[i] == b[i]);
		EACH(OP_NOT_EQUAL, a[i] != b[i]);
		EACH(OP_BIT_AND, a[i] & b[i]);
		EACH(OP_BIT_XOR, a[i] ^ b[i]);
		EACH(OP_BIT_OR, a[i] | b[i]);
		EACH(OP_AND, (a[i] != 0) & (b[i] != 0));
		EACH(OP_OR, (a[i] | b[i]) != 0);
	default:
		abort();
	}
#undef EACH
}

struct error *error_at(struct error *err, const char *text, const char *place)
{
	AUTO_FREE char *start = xstrndup(place, QUOTED_LENGTH);
	AUTO_FREE char *printable = text_printable(start);

	if (!*place)
		return error_wrap(err, "column %td, at the end", place - text + 1);
	return error_wrap(err, "column %td, at '%s%s'", place - text + 1, printable,
			  place[strlen(start)] ? "..." : "");
}
