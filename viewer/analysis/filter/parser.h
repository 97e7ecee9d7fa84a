/* What the parts of the compiler share: parse.c has the grammar, terms.c the meanings. */
#pragma once

#include "viewer/analysis/filter/call_paths.h"
#include "viewer/analysis/filter/program.h"

enum term_type {
	TERM_CONSTANT,
	TERM_OPERATION,
	TERM_FUNCTIONS,
	TERM_LEAF,
	TERM_STACK,
	TERM_DATA,
	TERM_DATA_NAMES, /* its value is the operation that tests for them */
};

struct term {
	enum term_type type;
	int64_t value; /* a constant, an operation, or an index into `function_sets` */
	const char *place;
};

enum set_operator {
	SET_IN,
	SET_SOME_IN,
	SET_ORDERED_IN,
};

/* An operand is the terms that parsing it has pushed: one, or several for a list. */
struct parser {
	struct program *program;
	const struct session *session;
	const char *outermost; /* `text` differs inside the definition of an index object */
	const char *text, *next;
	const struct field *field; /* the last one named, whose names for values come first */
	unsigned depth;
	size_t steps;
	VECTOR(struct term) terms;
	VECTOR(bool *) function_sets;
};

MUST_CHECK PRINTF_LIKE(3, 4) struct error *parser_error(const struct parser *parser,
							const char *place, const char *format, ...);

void terms_push_operation(struct parser *parser, struct operation operation, const char *place);
/* The operation that gives the value of a number. */
uint32_t terms_operation_of(struct parser *parser, const struct term *term);
/* Check that the terms from @first up to @end are one number. */
MUST_CHECK struct error *terms_need_number(const struct parser *parser, size_t first, size_t end);
/* Replace the last terms, which are numbers, with the result of an operator. */
MUST_CHECK struct error *terms_apply(struct parser *parser, enum opcode code, const char *place);
/* The same for the lists that start at @left and at @right. */
MUST_CHECK struct error *terms_apply_set(struct parser *parser, enum set_operator relation,
					 size_t left, size_t right, const char *place);
MUST_CHECK struct error *terms_push_functions(struct parser *parser, enum function_trait trait,
					      const char *pattern, const char *place);
MUST_CHECK struct error *terms_push_data_names(struct parser *parser, const char *pattern,
					       const char *place);
/* *@found is false, and nothing is pushed, if no experiment has the label. */
MUST_CHECK struct error *terms_push_label(struct parser *parser, const char *name,
					  const char *place, bool *found);
