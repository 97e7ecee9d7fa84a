#include "config.h"

#include "collector/base/text.h"
#include "viewer/analysis/data/space.h"
#include "viewer/analysis/filter/criteria.h"
#include "viewer/analysis/filter/parser.h"

enum {
	MAX_STACK_TESTS = 256,
	MAX_LIST_PAIRS = 1024,
};

struct error *parser_error(const struct parser *parser, const char *place, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	AUTO_FREE char *message = xvasprintf(format, args);
	va_end(args);
	AUTO_FREE char *printable = text_printable(message);
	return error_at(error_new("%s", printable), parser->text, place);
}

void terms_push_operation(struct parser *parser, struct operation operation, const char *place)
{
	operation.text = parser->text;
	operation.place = place;
	vector_push(
		&parser->terms,
		(struct term){ TERM_OPERATION, program_add(parser->program, operation), place });
}

uint32_t terms_operation_of(struct parser *parser, const struct term *term)
{
	if (term->type == TERM_OPERATION)
		return term->value;
	return program_add(parser->program,
			   (struct operation){ .code = OP_CONSTANT, .constant = term->value });
}

struct error *terms_need_number(const struct parser *parser, size_t first, size_t end)
{
	const struct term *term = &parser->terms.items[first];

	if (term->type >= TERM_DATA)
		return parser_error(
			parser, term->place,
			"data objects are not numbers; write DNAME(\"x\") SOME IN DOBJ, in parentheses after !");
	if (term->type > TERM_OPERATION)
		return parser_error(parser, term->place,
				    "functions are not numbers; write LEAF IN FNAME(\"f\") or "
				    "FNAME(\"f\") SOME IN USTACK, in parentheses after !");
	if (end - first > 1)
		return parser_error(parser, term->place,
				    "a list goes only with IN, SOME IN or ORDERED IN");
	return NULL;
}

struct error *terms_apply(struct parser *parser, enum opcode code, const char *place)
{
	const size_t count = operation_input_count(code);
	struct term *inputs = &parser->terms.items[parser->terms.count - count];
	const char *start = MIN(inputs[0].place, place);
	struct operation operation = { .code = code };

	if ((code == OP_DIVIDE || code == OP_REMAINDER) && inputs[1].type == TERM_CONSTANT &&
	    !inputs[1].value)
		return parser_error(parser, place, "division by zero");
	if (count == 2 && inputs[0].type == TERM_CONSTANT && inputs[1].type == TERM_CONSTANT) {
		int64_t result;

		operation_apply(code, &inputs[0].value, &inputs[1].value, &result, 1);
		inputs[0].value = result;
		parser->terms.count--;
		return NULL;
	}
	for (size_t i = 0; i < count; i++)
		operation.inputs[i] = terms_operation_of(parser, &inputs[i]);
	parser->terms.count -= count;
	terms_push_operation(parser, operation, place);
	vector_last(&parser->terms).place = start;
	return NULL;
}

static bool are_all(const struct parser *parser, size_t first, size_t end, enum term_type low,
		    enum term_type high)
{
	for (size_t i = first; i < end; i++)
		if (parser->terms.items[i].type < low || parser->terms.items[i].type > high)
			return false;
	return true;
}

static void push_copy(struct parser *parser, size_t index)
{
	vector_push(&parser->terms, parser->terms.items[index]);
}

/* For operators that cannot fail. */
static void combine(struct parser *parser, enum opcode code, const char *place)
{
	error_destroy(terms_apply(parser, code, place));
}

static void push_equality(struct parser *parser, size_t a, size_t b, const char *place)
{
	push_copy(parser, a);
	push_copy(parser, b);
	combine(parser, OP_EQUAL, place);
}

static void push_membership(struct parser *parser, size_t member, size_t first, size_t end,
			    const char *place)
{
	if (are_all(parser, first, end, TERM_CONSTANT, TERM_CONSTANT)) {
		const uint32_t input = terms_operation_of(parser, &parser->terms.items[member]);
		interval_set *set = NEW(interval_set);

		for (size_t i = first; i < end; i++)
			vector_push(set, (struct interval){ parser->terms.items[i].value,
							    parser->terms.items[i].value });
		intervals_settle(set);
		terms_push_operation(
			parser,
			(struct operation){ OP_WITHIN, { input }, .sets = set, .set_count = 1 },
			place);
		return;
	}
	for (size_t i = first; i < end; i++) {
		push_equality(parser, member, i, place);
		if (i > first)
			combine(parser, OP_OR, place);
	}
}

static void push_sequence(struct parser *parser, size_t left, size_t right, const char *place)
{
	const size_t length = right - left, end = parser->terms.count;

	vector_push(&parser->terms, (struct term){ TERM_CONSTANT, 0, place });
	for (size_t start = right; start + length <= end; start++) {
		for (size_t i = 0; i < length; i++) {
			push_equality(parser, left + i, start + i, place);
			if (i)
				combine(parser, OP_AND, place);
		}
		combine(parser, OP_OR, place);
	}
}

static struct error *push_number_test(struct parser *parser, enum set_operator relation,
				      size_t left, size_t right, const char *place)
{
	const size_t end = parser->terms.count;
	const bool is_lookup =
		right - left == 1 && are_all(parser, right, end, TERM_CONSTANT, TERM_CONSTANT);

	if (!is_lookup && (right - left) * (end - right) > MAX_LIST_PAIRS)
		return parser_error(parser, place, "the lists make over the limit of %d pairs",
				    MAX_LIST_PAIRS);
	if (relation == SET_ORDERED_IN && !is_lookup) {
		push_sequence(parser, left, right, place);
		return NULL;
	}
	for (size_t i = left; i < right; i++) {
		push_membership(parser, i, right, end, place);
		if (i > left)
			combine(parser, relation == SET_IN ? OP_AND : OP_OR, place);
	}
	return NULL;
}

static bool is_of_event(const struct parser *parser, size_t first, size_t end)
{
	return end - first == 1 && are_all(parser, first, end, TERM_LEAF, TERM_STACK);
}

static enum stack_relation relation_of(enum set_operator relation, enum term_type subject,
				       bool subject_is_first)
{
	if (subject == TERM_LEAF)
		return subject_is_first || relation == SET_SOME_IN ? LEAF_IS_ONE : LEAF_IS_ALL;
	if (relation == SET_SOME_IN)
		return STACK_HAS_ONE;
	if (subject_is_first)
		return STACK_HAS_ONLY;
	return relation == SET_IN ? STACK_HAS_ALL : STACK_HAS_CHAIN;
}

static struct error *push_stack_test(struct parser *parser, enum set_operator relation, size_t left,
				     size_t right, const char *place)
{
	const bool subject_is_first = is_of_event(parser, left, right);
	const size_t first = subject_is_first ? right : left;
	const size_t end = subject_is_first ? parser->terms.count : right;
	const enum term_type subject = parser->terms.items[subject_is_first ? left : right].type;

	if ((!subject_is_first && !is_of_event(parser, right, parser->terms.count)) ||
	    !are_all(parser, first, end, TERM_FUNCTIONS, TERM_FUNCTIONS))
		return parser_error(parser, place,
				    "give numbers on both sides, or FNAME(\"...\") on one and LEAF "
				    "or USTACK on the other");
	if (subject_is_first && subject == TERM_STACK && relation == SET_ORDERED_IN)
		return parser_error(parser, place, "the stack goes after ORDERED IN");

	AUTO_FREE bool **sets = xcalloc(end - first, sizeof(*sets));
	for (size_t i = first; i < end; i++)
		sets[i - first] = parser->function_sets.items[parser->terms.items[i].value];
	bool *by_node = call_paths_test(parser->session->criteria->paths,
					relation_of(relation, subject, subject_is_first), sets,
					end - first);
	terms_push_operation(parser, (struct operation){ OP_STACK_TEST, .by_node = by_node },
			     place);
	return NULL;
}

/* An event has an object, a type and a member. It passes if one of them has one of the names. */
static struct error *push_data_test(struct parser *parser, enum set_operator relation, size_t left,
				    size_t right, const char *place)
{
	const bool subject_is_first = parser->terms.items[left].type == TERM_DATA;
	const size_t first = subject_is_first ? right : left;
	const size_t end = subject_is_first ? parser->terms.count : right;
	const bool needs_all = !subject_is_first && relation == SET_IN;

	if (relation == SET_ORDERED_IN || end - first + 1 != parser->terms.count - left ||
	    parser->terms.items[subject_is_first ? left : right].type != TERM_DATA ||
	    !are_all(parser, first, end, TERM_DATA_NAMES, TERM_DATA_NAMES))
		return parser_error(
			parser, place,
			"give DNAME(\"...\") on one side of IN or SOME IN, and DOBJ on the other");
	for (size_t i = first; i < end; i++) {
		push_copy(parser, i);
		vector_last(&parser->terms).type = TERM_OPERATION;
		if (i > first)
			combine(parser, needs_all ? OP_AND : OP_OR, place);
	}
	return NULL;
}

struct error *terms_apply_set(struct parser *parser, enum set_operator relation, size_t left,
			      size_t right, const char *place)
{
	struct error *err =
		are_all(parser, left, parser->terms.count, TERM_CONSTANT, TERM_OPERATION)
			? push_number_test(parser, relation, left, right, place)
		: are_all(parser, left, parser->terms.count, TERM_CONSTANT, TERM_STACK)
			? push_stack_test(parser, relation, left, right, place)
			: push_data_test(parser, relation, left, right, place);

	if (err)
		return err;
	vector_last(&parser->terms).place = parser->terms.items[left].place;
	parser->terms.items[left] = vector_last(&parser->terms);
	parser->terms.count = left + 1;
	return NULL;
}

struct error *terms_push_functions(struct parser *parser, enum function_trait trait,
				   const char *pattern, const char *place)
{
	struct criteria *criteria = parser->session->criteria;
	struct error *err;
	bool *set;

	if (++parser->program->stack_tests > MAX_STACK_TESTS)
		return parser_error(parser, place, "more than the limit of %d uses of FNAME",
				    MAX_STACK_TESTS);
	if (!criteria->paths && (err = call_paths_create(parser->session, &criteria->paths)))
		return err;
	if ((err = call_paths_match(criteria->paths, trait, pattern, &set)))
		return error_at(err, parser->text, place);
	if (!memchr(set, true, criteria->paths->function_count)) {
		free(criteria->unmatched);
		criteria->unmatched =
			xasprintf("%s(\"%s\") matches the whole name of no %s in any stack",
				  trait == TRAIT_NAME ? "FNAME" : "ONAME", pattern,
				  trait == TRAIT_NAME ? "function" : "load object");
	}
	vector_push(&parser->terms,
		    (struct term){ TERM_FUNCTIONS, (int64_t)parser->function_sets.count, place });
	vector_push(&parser->function_sets, set);
	return NULL;
}

struct error *terms_push_data_names(struct parser *parser, const char *pattern, const char *place)
{
	const struct data_space *space;
	struct error *err;
	bool *set;

	if (++parser->program->stack_tests > MAX_STACK_TESTS)
		return parser_error(parser, place,
				    "more than the limit of %d uses of DNAME and FNAME",
				    MAX_STACK_TESTS);
	if ((err = data_space_of(parser->session, &space)))
		return err;
	if ((err = data_space_match(space, pattern, &set)))
		return error_at(err, parser->text, place);
	terms_push_operation(parser, (struct operation){ OP_DATA_TEST, .by_place = set }, place);
	vector_last(&parser->terms).type = TERM_DATA_NAMES;
	return NULL;
}

struct error *terms_push_label(struct parser *parser, const char *name, const char *place,
			       bool *found)
{
	const size_t count = parser->session->experiments.count;
	struct error *err = criteria_load_labels(parser->session);

	*found = false;
	if (err)
		return err;
	interval_set *sets = xcalloc(count, sizeof(*sets));
	for (size_t i = 0; i < count; i++) {
		const struct label *label =
			labels_find(&parser->session->criteria->labels[i], name);

		*found |= label != NULL;
		for (size_t n = 0; label && n < label->times.count; n++)
			vector_push(&sets[i], label->times.items[n]);
	}
	if (!*found) {
		intervals_destroy_all(sets, count);
		return NULL;
	}
	const uint32_t time = program_add(parser->program, (struct operation){ .code = OP_TIME });
	terms_push_operation(
		parser, (struct operation){ OP_WITHIN, { time }, .sets = sets, .set_count = count },
		place);
	return NULL;
}
