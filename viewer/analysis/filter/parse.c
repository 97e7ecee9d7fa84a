/* The grammar of expressions: C's, with lists and the operators on them. */
#include "config.h"

#include <ctype.h>
#include <strings.h>

#include "collector/base/text.h"
#include "viewer/analysis/data/events.h"
#include "viewer/analysis/filter/criteria.h"
#include "viewer/analysis/filter/keywords.h"
#include "viewer/analysis/filter/parser.h"

enum {
	MAX_LENGTH = 1 << 20,
	MAX_DEPTH = 256,
	MAX_OPERATIONS = 8192,
	/* IN binds as `<` does. */
	SET_PRECEDENCE = 7,
};

/* A symbol comes before any that it starts with. */
static const struct infix {
	const char *symbol;
	enum opcode code;
	int precedence;
} infixes[] = {
	{ "||", OP_OR, 1 },
	{ "&&", OP_AND, 2 },
	{ "|", OP_BIT_OR, 3 },
	{ "^", OP_BIT_XOR, 4 },
	{ "&", OP_BIT_AND, 5 },
	{ "==", OP_EQUAL, 6 },
	{ "!=", OP_NOT_EQUAL, 6 },
	{ "<<", OP_SHIFT_LEFT, 8 },
	{ ">>", OP_SHIFT_RIGHT, 8 },
	{ "<=", OP_LESS_EQUAL, 7 },
	{ ">=", OP_GREATER_EQUAL, 7 },
	{ "<", OP_LESS, 7 },
	{ ">", OP_GREATER, 7 },
	{ "+", OP_ADD, 9 },
	{ "-", OP_SUBTRACT, 9 },
	{ "*", OP_MULTIPLY, 10 },
	{ "/", OP_DIVIDE, 10 },
	{ "%", OP_REMAINDER, 10 },
};

static struct error *parse_choice(struct parser *parser);
static struct error *parse_unary(struct parser *parser);

static const char *peek(struct parser *parser)
{
	while (isspace((unsigned char)*parser->next))
		parser->next++;
	return parser->next;
}

static bool accept(struct parser *parser, char symbol)
{
	const bool is_next = *peek(parser) == symbol;

	parser->next += is_next;
	return is_next;
}

static bool accept_word(struct parser *parser, const char *word)
{
	const size_t length = keyword_length(peek(parser));
	const bool is_next = length == strlen(word) && strncasecmp(parser->next, word, length) == 0;

	parser->next += is_next ? length : 0;
	return is_next;
}

static struct error *expected(struct parser *parser, const char *what)
{
	const char *place = peek(parser);

	return parser_error(parser, place, "expected %s%s", what,
			    *place == '=' ? "; equality is written ==" : "");
}

static struct error *nested(struct parser *parser, struct error *(*parse)(struct parser *))
{
	if (parser->depth == MAX_DEPTH)
		return parser_error(parser, peek(parser), "nested deeper than the limit of %d",
				    MAX_DEPTH);
	if (parser->program->operations.count > MAX_OPERATIONS || ++parser->steps > MAX_LENGTH)
		return parser_error(parser, peek(parser), "more than the limit of %d operations",
				    MAX_OPERATIONS);
	parser->depth++;
	struct error *err = parse(parser);
	parser->depth--;
	return err;
}

static struct error *parse_number_with(struct parser *parser,
				       struct error *(*parse)(struct parser *))
{
	const size_t first = parser->terms.count;
	struct error *err = nested(parser, parse);

	return err ? err : terms_need_number(parser, first, parser->terms.count);
}

static struct error *parse_whole(struct parser *parser, const char *text)
{
	const char *outer_text = parser->text, *outer_next = parser->next;

	parser->text = parser->next = text;
	struct error *err = parse_number_with(parser, parse_choice);
	if (!err && *peek(parser))
		err = expected(parser, *parser->next == ',' ? "parentheses around the list"
							    : "an operator");
	parser->text = outer_text;
	parser->next = outer_next;
	return err;
}

static void push_constant(struct parser *parser, int64_t value, const char *place)
{
	vector_push(&parser->terms, (struct term){ TERM_CONSTANT, value, place });
}

static struct error *parse_constant(struct parser *parser)
{
	const char *place = parser->next;
	char *end;

	errno = 0;
	const uint64_t value = strtoull(place, &end, 0);
	if (errno || (value > INT64_MAX && *place != '0'))
		return parser_error(parser, place, "the number does not fit in 64 bits");
	if (*end == '.' || isalnum((unsigned char)*end))
		return parser_error(
			parser, place,
			"not an integer in decimal, 0x hex or 0 octal; times are in ns");
	parser->next = end;
	push_constant(parser, (int64_t)value, place);
	return NULL;
}

/* `("text")`. Only a quote is escaped, so that a pattern's backslashes are written once. */
static struct error *parse_argument(struct parser *parser, struct buffer *text)
{
	if (!accept(parser, '(') || (*peek(parser) != '"' && *parser->next != '\''))
		return expected(parser, "a quoted name in parentheses, such as (\"main\")");
	const char *open = parser->next++;
	for (; *parser->next != *open; parser->next++) {
		if (!*parser->next)
			return parser_error(parser, open, "the quote is not closed");
		if (*parser->next == '\\' && parser->next[1] == *open)
			parser->next++;
		buffer_append_byte(text, *parser->next);
	}
	parser->next++;
	return accept(parser, ')') ? NULL : expected(parser, ")");
}

static struct error *push_label(struct parser *parser, const char *name, const char *what,
				const char *place)
{
	bool found;
	struct error *err = terms_push_label(parser, name, place, &found);

	if (err || found)
		return err;
	return parser_error(parser, place, "there is no %s %.64s; 'describe' lists them", what,
			    name);
}

static struct error *push_text(struct parser *parser, const char *text, const char *place)
{
	const int64_t value = keyword_find_text(parser->session, text);

	if (value == UNKNOWN_VALUE)
		return parser_error(parser, place,
				    "no file has that name; 'ioactivity' lists them");
	push_constant(parser, value, place);
	return NULL;
}

static struct error *push_name(struct parser *parser, const char *name, const char *place)
{
	vector_for_each (experiment, &parser->session->experiments) {
		vector_for_each (thread, &(*experiment)->threads) {
			if (thread->pid < FIRST_NAME_ID || thread->tid != thread->pid ||
			    strcmp(thread->name, name) != 0)
				continue;
			push_constant(parser, (int64_t)thread->pid, place);
			return NULL;
		}
	}
	return parser_error(parser, place,
			    "no epoch has a process of that name; 'processes' lists them");
}

static struct error *parse_keyword(struct parser *parser, const struct keyword *keyword,
				   const char *place)
{
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };
	struct error *err;

	switch (keyword->type) {
	case KEYWORD_OPERATION:
		terms_push_operation(parser, (struct operation){ .code = keyword->value }, place);
		return NULL;
	case KEYWORD_TICKS:
		terms_push_operation(parser, (struct operation){ OP_TICKS, .field = "EVT_TIME" },
				     place);
		return NULL;
	case KEYWORD_CONSTANT:
		push_constant(parser, keyword->value, place);
		return NULL;
	case KEYWORD_LEAF:
	case KEYWORD_STACK:
		vector_push(&parser->terms,
			    (struct term){ keyword->type == KEYWORD_LEAF ? TERM_LEAF : TERM_STACK,
					   0, place });
		return NULL;
	case KEYWORD_FUNCTIONS:
		err = parse_argument(parser, &text);
		return err ? err
			   : terms_push_functions(parser, keyword->value, buffer_string(&text),
						  place);
	case KEYWORD_DATA:
		vector_push(&parser->terms, (struct term){ TERM_DATA, 0, place });
		return NULL;
	case KEYWORD_DNAME:
		err = parse_argument(parser, &text);
		return err ? err : terms_push_data_names(parser, buffer_string(&text), place);
	case KEYWORD_TEXT:
		err = parse_argument(parser, &text);
		return err ? err : push_text(parser, buffer_string(&text), place);
	case KEYWORD_NAME:
		err = parse_argument(parser, &text);
		return err ? err : push_name(parser, buffer_string(&text), place);
	case KEYWORD_LABEL:
		err = parse_argument(parser, &text);
		return err ? err : push_label(parser, buffer_string(&text), "label", place);
	default:
		return parser_error(parser, place, "expected a value before %s", keyword->name);
	}
}

static struct error *parse_name(struct parser *parser)
{
	const char *place = parser->next;
	AUTO_FREE char *name = xstrndup(place, keyword_length(place));
	const struct keyword *keyword = keyword_find(name);

	parser->next += strlen(name);
	if (keyword && (!keyword_needs(name) || session_has_addresses(parser->session)))
		return parse_keyword(parser, keyword, place);
	const struct field *field = keyword_find_field(parser->session, name);
	const int64_t own_value = keyword_value_of(parser->field, name);
	const int64_t value =
		own_value != UNKNOWN_VALUE ? own_value : keyword_find_value(parser->session, name);
	const struct index_type *index = criteria_find_index(parser->session, name);
	const struct memory_type *memory = memory_type_find(parser->session, name);
	if (field) {
		parser->field = field;
		terms_push_operation(parser, (struct operation){ OP_FIELD, .field = field->name },
				     place);
	} else if (value != UNKNOWN_VALUE) {
		push_constant(parser, value, place);
	} else if (index || memory) {
		struct error *err =
			parse_whole(parser, index ? index->expression : memory->expression);

		/* Only the outermost name is the user's to find. */
		if (err)
			return parser->text == parser->outermost ? error_wrap(err, "in %s", name)
								 : err;
		vector_last(&parser->terms).place = place;
	} else if (keyword_needs(name)) {
		return parser_error(parser, place, "%s needs %s data, and the experiment has none",
				    name, keyword_needs(name));
	} else {
		return push_label(parser, name, "keyword or label", place);
	}
	return NULL;
}

static struct error *parse_list(struct parser *parser)
{
	struct error *err;

	do
		err = parse_choice(parser);
	while (!err && accept(parser, ','));
	return err || accept(parser, ')') ? err : expected(parser, "an operator or )");
}

/* !x, -x, ~x and +x are 0 == x, 0 - x, -1 ^ x and 0 + x. */
static struct error *parse_prefixed(struct parser *parser, int64_t constant, enum opcode code)
{
	const char *place = parser->next++;

	push_constant(parser, constant, place);
	struct error *err = parse_number_with(parser, parse_unary);
	return err ? err : terms_apply(parser, code, place);
}

static struct error *parse_unary(struct parser *parser)
{
	switch (*peek(parser)) {
	case '!':
		return parse_prefixed(parser, 0, OP_EQUAL);
	case '-':
		return parse_prefixed(parser, 0, OP_SUBTRACT);
	case '~':
		return parse_prefixed(parser, -1, OP_BIT_XOR);
	case '+':
		return parse_prefixed(parser, 0, OP_ADD);
	case '(':
		parser->next++;
		return parse_list(parser);
	default:
		if (isdigit((unsigned char)*parser->next))
			return parse_constant(parser);
		return keyword_length(parser->next) ? parse_name(parser)
						    : expected(parser, "a number, a keyword or (");
	}
}

static struct error *parse_binary(struct parser *parser, int least);

/* *@found is false if no such operator is next. */
static struct error *parse_set(struct parser *parser, size_t left, bool *found)
{
	const char *place = peek(parser);
	const size_t right = parser->terms.count;
	const enum set_operator relation = accept_word(parser, "SOME")	    ? SET_SOME_IN
					   : accept_word(parser, "ORDERED") ? SET_ORDERED_IN
									    : SET_IN;

	*found = accept_word(parser, "IN");
	if (!*found)
		return relation == SET_IN ? NULL : expected(parser, "IN");
	struct error *err = parse_binary(parser, SET_PRECEDENCE + 1);
	return err ? err : terms_apply_set(parser, relation, left, right, place);
}

static struct error *parse_infix(struct parser *parser, size_t left, int least, bool *found)
{
	const char *place = peek(parser);
	const size_t right = parser->terms.count;
	const struct infix *infix = infixes;
	struct error *err;

	while (infix < infixes + ARRAY_SIZE(infixes) && !text_starts_with(place, infix->symbol))
		infix++;
	*found = infix < infixes + ARRAY_SIZE(infixes) && infix->precedence >= least;
	if (!*found)
		return least <= SET_PRECEDENCE ? parse_set(parser, left, found) : NULL;
	parser->next += strlen(infix->symbol);
	if ((err = terms_need_number(parser, left, right)) ||
	    (err = parse_binary(parser, infix->precedence + 1)) ||
	    (err = terms_need_number(parser, right, parser->terms.count)))
		return err;
	return terms_apply(parser, infix->code, place);
}

/* Operators of at least the precedence @least. */
static struct error *parse_binary(struct parser *parser, int least)
{
	const size_t left = parser->terms.count;
	struct error *err = nested(parser, parse_unary);

	for (bool found = true; !err && found;)
		err = parse_infix(parser, left, least, &found);
	return err;
}

static struct error *parse_choice(struct parser *parser)
{
	const size_t first = parser->terms.count;
	struct error *err = parse_binary(parser, 1);
	const char *place = peek(parser);

	if (err || !accept(parser, '?'))
		return err;
	if ((err = terms_need_number(parser, first, parser->terms.count)) ||
	    (err = parse_number_with(parser, parse_choice)))
		return err;
	if (!accept(parser, ':'))
		return expected(parser, "an operator or :");
	err = parse_number_with(parser, parse_choice);
	return err ? err : terms_apply(parser, OP_CHOOSE, place);
}

struct error *program_compile(struct program *program, const struct session *session,
			      const char *text, uint32_t *ret)
{
	struct parser parser = { program, session, .outermost = text };

	if (strlen(text) > MAX_LENGTH)
		return error_new("the expression is longer than the limit of %d bytes", MAX_LENGTH);
	struct error *err = parse_whole(&parser, text);
	if (!err)
		*ret = terms_operation_of(&parser, &parser.terms.items[0]);
	vector_for_each (set, &parser.function_sets)
		free(*set);
	vector_deinit(&parser.function_sets);
	vector_deinit(&parser.terms);
	return err;
}
