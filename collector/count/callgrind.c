#include "config.h"

#include "collector/count/callgrind.h"

#include <ctype.h>

#include "collector/base/text.h"

#define BLANKS " \t"

enum {
	OBJECTS,
	FILES,
	FUNCTIONS,
	NAME_SPACES
};
enum {
	AT_ADDRESS,
	AT_BLOCK,
	AT_LINE,
	POSITION_KINDS
};

struct position {
	uint64_t at[POSITION_KINDS];
};

/* Indexes of texts. */
struct names {
	uint64_t object, file, function;
};

struct parser {
	struct callgrind *profile;
	struct map compressed[NAME_SPACES];
	size_t columns[CALLGRIND_MAX_EVENTS], column_count;
	size_t positions[POSITION_KINDS], position_count;
	struct position last;
	struct names current, target;
	uint64_t node;
	bool has_function, awaits_totals;
	uint64_t type, taken; /* of the next cost line */
	struct position target_position;
};

static uint64_t intern_key(struct key_table *table, struct key key)
{
	for (uint64_t hash = hash_bytes(&key, sizeof(key));; hash = hash_next(hash)) {
		struct map_entry *entry = map_insert(&table->ids, hash);

		if (!entry->value) {
			vector_push(&table->keys, key);
			entry->value = table->keys.count;
		}
		if (!memcmp(key_at(table, entry->value - 1), &key, sizeof(key)))
			return entry->value - 1;
	}
}

static uint64_t intern_text(struct callgrind *profile, const char *text)
{
	for (uint64_t hash = hash_bytes(text, strlen(text));; hash = hash_next(hash)) {
		struct map_entry *entry = map_insert(&profile->text_ids, hash);

		if (!entry->value) {
			vector_push(&profile->texts, xstrdup(text));
			entry->value = profile->texts.count;
		}
		if (text_equal(profile->texts.items[entry->value - 1], text))
			return entry->value - 1;
	}
}

static uint64_t intern_node(struct callgrind *profile, struct names names)
{
	AUTO_FREE char *name = xstrdup(profile->texts.items[names.function]);
	char *mark = strrchr(name, '\'');

	if (mark && mark[1] && !mark[1 + strspn(mark + 1, "0123456789")])
		*mark = '\0';
	const struct key symbol = { { names.object, names.file, intern_text(profile, name) } };
	return intern_key(&profile->nodes, (struct key){ { intern_key(&profile->symbols, symbol),
							   names.function } });
}

static uint64_t intern_place(struct callgrind *profile, uint64_t node, struct position position,
			     uint64_t file)
{
	return intern_key(&profile->places,
			  (struct key){ { key_at(&profile->nodes, node)[NODE_SYMBOL],
					  position.at[AT_ADDRESS], position.at[AT_LINE], file } });
}

static bool has_more(char **text)
{
	*text += strspn(*text, BLANKS);
	return **text;
}

static struct error *read_number(char **text, uint64_t *ret)
{
	if (!has_more(text) || !isdigit((unsigned char)**text))
		return error_new("a number is missing");
	errno = 0;
	*ret = strtoull(*text, text, text_starts_with(*text, "0x") ? 16 : 10);
	return errno ? error_new("a number needs more than 64 bits") : NULL;
}

static struct error *read_position(const struct parser *parser, char **text, struct position *ret)
{
	*ret = parser->last;
	for (size_t i = 0; i < parser->position_count; i++) {
		uint64_t *at = &ret->at[parser->positions[i]], number = 0;
		const int sign = has_more(text) && strchr("+-*", **text) ? *(*text)++ : 0;
		struct error *err = sign == '*' ? NULL : read_number(text, &number);

		if (err)
			return err;
		*at = !sign ? number : sign == '-' ? *at - number : *at + number;
	}
	return NULL;
}

static struct error *add_value(struct callgrind_column *column, size_t row, uint64_t value,
			       bool is_in_total)
{
	if (!value)
		return NULL;
	vector_extend(&column->values, row + 1);
	uint64_t *sum = &column->values.items[row];
	if (__builtin_add_overflow(*sum, value, sum) ||
	    (is_in_total && __builtin_add_overflow(column->total, value, &column->total)))
		return error_new("a sum needs more than 64 bits");
	return NULL;
}

static void forget_target(struct parser *parser)
{
	parser->type = ROW_SELF;
	parser->target = (struct names){ UINT64_MAX, UINT64_MAX, UINT64_MAX };
}

static uint64_t given_or(uint64_t given, uint64_t otherwise)
{
	return given == UINT64_MAX ? otherwise : given;
}

static uint64_t intern_row(struct parser *parser)
{
	struct callgrind *profile = parser->profile;
	const struct names *current = &parser->current;
	struct key row = { { parser->type, parser->node,
			     intern_place(profile, parser->node, parser->last, current->file) } };

	if (parser->type != ROW_SELF) {
		const struct names target = { given_or(parser->target.object, current->object),
					      given_or(parser->target.file, current->file),
					      parser->target.function };
		const uint64_t node =
			target.function == UINT64_MAX ? parser->node : intern_node(profile, target);

		row.word[ROW_TARGET_NODE] = node;
		row.word[ROW_TARGET_PLACE] =
			intern_place(profile, node, parser->target_position, target.file);
		forget_target(parser);
	}
	return intern_key(&profile->rows, row);
}

static struct error *read_costs(struct parser *parser, char *text)
{
	struct callgrind *profile = parser->profile;
	const bool is_self = parser->type == ROW_SELF;

	if (!parser->column_count || !parser->has_function)
		return error_new("costs come before %s", parser->column_count ? "fn=" : "events:");
	struct error *err = read_position(parser, &text, &parser->last);
	if (err)
		return err;

	const uint64_t row = intern_row(parser);
	if (!is_self)
		err = add_value(&profile->taken, row, parser->taken, true);
	parser->awaits_totals = true;
	for (size_t i = 0; !err && has_more(&text); i++) {
		uint64_t value = 0;

		if (i == parser->column_count)
			return error_new("there are more costs than events");
		if (!(err = read_number(&text, &value)))
			err = add_value(&profile->events.items[parser->columns[i]], row, value,
					is_self);
	}
	return err;
}

static struct error *read_arc(struct parser *parser, enum arc_type type, char *text)
{
	struct error *err = read_number(&text, &parser->taken);

	/* Callgrind writes TAKEN/EXECUTED, and its manual has EXECUTED TAKEN. */
	if (!err && type == ARC_BRANCH) {
		uint64_t executed;
		const bool has_slash = *text == '/';

		text += has_slash;
		err = read_number(&text, has_slash ? &executed : &parser->taken);
	}
	if (!err && type == ARC_CALL && parser->target.function == UINT64_MAX)
		return error_new("calls= has no cfn= before it");
	parser->type = type;
	return err ? err : read_position(parser, &text, &parser->target_position);
}

static struct error *read_name(struct parser *parser, int space, char *text, uint64_t *ret)
{
	uint64_t id = 0;

	if (!has_more(&text) || text[0] != '(' || !isdigit((unsigned char)text[1])) {
		*ret = *text ? intern_text(parser->profile, text) : CALLGRIND_UNKNOWN;
		return NULL;
	}
	text++;
	struct error *err = read_number(&text, &id);
	if (err || *text++ != ')' || id > UINT32_MAX)
		return err ? err : error_new("the number of a name is malformed");
	if (has_more(&text))
		map_insert(&parser->compressed[space], id)->value =
			intern_text(parser->profile, text);

	const struct map_entry *entry = map_find(&parser->compressed[space], id);
	if (!entry)
		return error_new("the name (%u) was never defined", (unsigned)id);
	*ret = entry->value;
	return NULL;
}

static struct error *read_assignment(struct parser *parser, const char *key, char *value)
{
	const struct {
		const char *key;
		int space;
		uint64_t *slot;
	} names[] = {
		{ "fn", FUNCTIONS, &parser->current.function },
		{ "cfn", FUNCTIONS, &parser->target.function },
		{ "jfn", FUNCTIONS, &parser->target.function },
		{ "fl", FILES, &parser->current.file },
		{ "fi", FILES, &parser->current.file },
		{ "fe", FILES, &parser->current.file },
		{ "cfi", FILES, &parser->target.file },
		{ "cfl", FILES, &parser->target.file },
		{ "jfi", FILES, &parser->target.file },
		{ "ob", OBJECTS, &parser->current.object },
		{ "cob", OBJECTS, &parser->target.object },
	};

	if (text_equal(key, "calls"))
		return read_arc(parser, ARC_CALL, value);
	if (text_equal(key, "jump") || text_equal(key, "jcnd"))
		return read_arc(parser, key[1] == 'u' ? ARC_JUMP : ARC_BRANCH, value);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (!text_equal(key, names[i].key))
			continue;
		struct error *err = read_name(parser, names[i].space, value, names[i].slot);
		if (!err && text_equal(key, "fn")) {
			parser->node = intern_node(parser->profile, parser->current);
			parser->has_function = true;
		}
		return err;
	}
	return error_new("%s= is not part of the callgrind format", key);
}

static struct error *read_events(struct parser *parser, char *text)
{
	struct callgrind *profile = parser->profile;

	parser->column_count = 0;
	for (const char *name; (name = strtok_r(text, BLANKS, &text));) {
		size_t i = 0;

		while (i < profile->events.count &&
		       !text_equal(profile->events.items[i].name, name))
			i++;
		if (i == CALLGRIND_MAX_EVENTS || parser->column_count == CALLGRIND_MAX_EVENTS)
			return error_new("there are more than %d events", CALLGRIND_MAX_EVENTS);
		if (i == profile->events.count)
			vector_push(&profile->events,
				    (struct callgrind_column){ .name = xstrdup(name) });
		parser->columns[parser->column_count++] = i;
	}
	return parser->column_count ? NULL : error_new("events: names none");
}

static struct error *read_position_kinds(struct parser *parser, char *text)
{
	static const char *const names[POSITION_KINDS] = { "instr", "bb", "line" };
	const char *word = strtok_r(text, BLANKS, &text);

	parser->position_count = 0;
	for (size_t i = 0; word && i < POSITION_KINDS; i++) {
		if (!text_equal(word, names[i]))
			continue;
		parser->positions[parser->position_count++] = i;
		parser->profile->has_addresses |= i == AT_ADDRESS;
		word = strtok_r(text, BLANKS, &text);
	}
	return word || !parser->position_count
		       ? error_new("positions: takes instr, bb and line, in that order")
		       : NULL;
}

static struct error *read_header(struct parser *parser, const char *key, char *value)
{
	value += strspn(value, BLANKS);
	if (text_equal(key, "events"))
		return read_events(parser, value);
	if (text_equal(key, "positions"))
		return read_position_kinds(parser, value);
	if (text_equal(key, "pid"))
		return read_number(&value, &parser->profile->pid);
	if (text_equal(key, "version") && *value != '0' && !text_equal(value, "1"))
		return error_new("only version 1 of the format can be read");
	if (text_equal(key, "cmd"))
		string_replace(&parser->profile->command, value);
	else if (text_equal(key, "creator"))
		string_replace(&parser->profile->creator, value);
	else if (text_equal(key, "totals"))
		parser->awaits_totals = false;
	return NULL;
}

static struct error *read_line(struct parser *parser, char *text)
{
	const struct callgrind *profile = parser->profile;
	const size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyz");
	const char separator = text[length];

	if (MAX(MAX(profile->rows.keys.count, profile->nodes.keys.count), profile->texts.count) >=
	    CALLGRIND_MAX_ROWS)
		return error_new("there are more than %d places or names", CALLGRIND_MAX_ROWS);
	if (*text == '#' || !text[strspn(text, BLANKS)])
		return NULL;
	if (strchr("0123456789+-*", *text))
		return read_costs(parser, text);
	if (parser->type != ROW_SELF)
		return error_new("a call or jump must be followed by its position");
	if (!length || (separator != '=' && separator != ':'))
		return error_new("this is not the callgrind format");
	text[length] = '\0';
	return separator == '=' ? read_assignment(parser, text, text + length + 1)
				: read_header(parser, text, text + length + 1);
}

static struct error *read_lines(struct parser *parser, FILE *stream, size_t *number)
{
	AUTO_FREE char *line = xmalloc(CALLGRIND_MAX_LINE);

	for (*number = 1; fgets(line, CALLGRIND_MAX_LINE, stream); ++*number) {
		if (!strchr(line, '\n') && !feof(stream))
			return error_new("the line is not text, or is longer than 1 MiB");
		line[strcspn(line, "\r\n")] = '\0';

		struct error *err = read_line(parser, line);
		if (err)
			return err;
	}
	if (ferror(stream))
		return error_from_errno(errno, "cannot read");
	if (parser->type != ROW_SELF)
		return error_new("the file ends inside a call or jump");
	return parser->column_count ? NULL : error_new("the file ends without a line of events:");
}

struct error *callgrind_read(FILE *stream, const char *name, struct callgrind *profile)
{
	struct parser parser = { .profile = profile,
				 .positions = { AT_LINE },
				 .position_count = 1 };
	size_t number;

	intern_text(profile, "???");
	forget_target(&parser);
	struct error *err = read_lines(&parser, stream, &number);
	for (size_t i = 0; i < NAME_SPACES; i++)
		map_deinit(&parser.compressed[i]);
	profile->is_incomplete |= parser.awaits_totals && profile->creator &&
				  text_starts_with(profile->creator, "callgrind");
	return error_wrap(err, "%s, line %zu", name, number);
}

void callgrind_deinit(struct callgrind *profile)
{
	struct key_table *const tables[] = { &profile->symbols, &profile->nodes, &profile->places,
					     &profile->rows };

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		vector_deinit(&tables[i]->keys);
		map_deinit(&tables[i]->ids);
	}
	vector_for_each (text, &profile->texts)
		free(*text);
	vector_for_each (event, &profile->events) {
		free(event->name);
		vector_deinit(&event->values);
	}
	vector_deinit(&profile->texts);
	vector_deinit(&profile->events);
	vector_deinit(&profile->taken.values);
	map_deinit(&profile->text_ids);
	free(profile->command);
	free(profile->creator);
	*profile = (struct callgrind){ 0 };
}
