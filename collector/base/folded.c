#include "config.h"

#include "collector/base/folded.h"

#include <stdio.h>

#include "collector/base/map.h"
#include "collector/base/text.h"

#define BLANKS " \t"
#define DIGITS "0123456789"

enum {
	MAX_LINE_SIZE = 16 << 20,
	MAX_STACKS = 50 * 1000 * 1000,
};

struct parser {
	struct folded *folded;
	uint64_t scale, total;
	size_t max_depth;
	struct map names, stacks; /* indexes plus one */
	size_t lines, lines_with_two_values;
};

/* A line ends in LF, CR LF or CR. */
static struct error *read_line(FILE *in, struct buffer *line)
{
	int byte;

	line->size = 0;
	while ((byte = getc_unlocked(in)) != EOF && byte != '\n' && byte != '\r') {
		if (!byte)
			return error_new("this is not text, or it is UTF-16: save it as UTF-8");
		if (line->size == MAX_LINE_SIZE)
			return error_new("longer than the limit of %d MiB", MAX_LINE_SIZE >> 20);
		buffer_append_byte(line, byte);
	}
	if (byte == '\r' && (byte = getc_unlocked(in)) != '\n' && byte != EOF)
		ungetc(byte, in);
	return ferror(in) ? error_from_errno(errno, "cannot read") : NULL;
}

static char *trim(char *text)
{
	size_t length = strlen(text);

	while (length && strchr(BLANKS, text[length - 1]))
		text[--length] = '\0';
	return text + strspn(text, BLANKS);
}

static char *last_word(char *text)
{
	char *word = text + strlen(text);

	while (word > text && !strchr(BLANKS, word[-1]))
		word--;
	return word;
}

static bool is_number(const char *word)
{
	const size_t whole = strspn(word, DIGITS);
	const char *rest = word + whole + (word[whole] == '.');

	return whole && !rest[strspn(rest, DIGITS)];
}

/* Exact, where floating point would round large values. */
static struct error *parse_value(const char *word, uint64_t scale, uint64_t *ret)
{
	const size_t length = strspn(word, DIGITS);
	const char *fraction = word + length + (word[length] == '.');
	AUTO_FREE char *whole = xstrndup(word, length);

	if (!text_to_unsigned(whole, INT64_MAX / scale, ret))
		return error_new("the value %.40s is too large", word);
	if (scale == 1 && fraction[strspn(fraction, "0")])
		return error_new("the value %.40s is not a whole number; if it is a time, give its "
				 "unit to 'dwell import --unit'",
				 word);
	for (*ret *= scale; *fraction && (scale /= 10); fraction++)
		*ret += (*fraction - '0') * scale;
	return NULL;
}

static uint32_t name_index(struct parser *parser, const char *name)
{
	struct folded *folded = parser->folded;

	for (uint64_t key = hash_bytes(name, strlen(name));; key = hash_next(key)) {
		struct map_entry *entry = map_insert(&parser->names, key);

		if (!entry->value) {
			vector_push(&folded->names, xstrdup(name));
			entry->value = folded->names.count;
		}
		if (text_equal(folded->names.items[entry->value - 1], name))
			return entry->value - 1;
	}
}

static struct error *add_stack(struct parser *parser, char *frames, uint64_t value)
{
	struct folded *folded = parser->folded;
	uint32_t stack = 0;

	for (size_t depth = 0; frames;) {
		const char *name = trim(strsep(&frames, ";"));

		if (!*name)
			continue;
		if (++depth > parser->max_depth)
			return error_new("more than the limit of %zu frames", parser->max_depth);
		if (folded->stacks.count == MAX_STACKS)
			return error_new("more than the limit of %d distinct stacks", MAX_STACKS);
		const uint32_t index = name_index(parser, name);
		struct map_entry *entry =
			map_insert(&parser->stacks, (uint64_t)stack << 32 | index);
		if (!entry->value) {
			vector_push(&folded->stacks, (struct folded_stack){ stack, index, 0 });
			entry->value = folded->stacks.count;
		}
		stack = entry->value - 1;
	}
	if (value > INT64_MAX - parser->total)
		return error_new("the sum of the values is too large");
	parser->total += value;
	folded->stacks.items[stack].value += value;
	return NULL;
}

static struct error *parse_line(struct parser *parser, char *line)
{
	/* Each of several files that were joined may have one. */
	line += text_byte_order_mark(line);
	char *text = trim(line), *word = last_word(text);
	uint64_t value = 0;

	if (!*text || (*text == '#' && (strchr(BLANKS, text[1]) || !is_number(word))))
		return NULL;
	/* Some tools write an empty stack, as a blank and the value. */
	if (word == line)
		return error_new("not folded stacks: expected 'outer;...;leaf VALUE'");
	if (!is_number(word))
		return error_new("not folded stacks: expected a value such as 1234 at the end, "
				 "not '%.40s'",
				 word);
	struct error *err = parse_value(word, parser->scale, &value);
	if (err)
		return err;
	*word = '\0';
	word = last_word(trim(text));
	parser->lines++;
	parser->lines_with_two_values += word > text && is_number(word);
	return add_stack(parser, text, value);
}

static struct error *parse(struct parser *parser, FILE *in, const char *name)
{
	AUTO_DEINIT(buffer_deinit) struct buffer line = { 0 };

	vector_extend(&parser->folded->stacks, 1);
	for (size_t number = 1; !feof(in); number++) {
		struct error *err = read_line(in, &line);

		if (err || (err = parse_line(parser, buffer_string(&line))))
			return error_wrap(err, "%s, line %zu", name, number);
	}
	if (!parser->lines)
		return error_new("%s holds no folded stacks", name);
	if (parser->lines > 1 && parser->lines_with_two_values == parser->lines)
		return error_new("%s has two values on every line, as a difference of profiles "
				 "does: give each profile as a file of its own",
				 name);
	return NULL;
}

struct error *folded_read(const char *path, uint64_t scale, size_t max_depth, struct folded *folded)
{
	struct parser parser = { .folded = folded, .scale = scale, .max_depth = max_depth };
	FILE *in = text_equal(path, "-") ? stdin : fopen(path, "re");

	if (!in)
		return error_from_errno(errno, "cannot open %s", path);
	struct error *err = parse(&parser, in, in == stdin ? "standard input" : path);
	if (in != stdin)
		fclose(in);
	map_deinit(&parser.names);
	map_deinit(&parser.stacks);
	return err;
}

void folded_deinit(struct folded *folded)
{
	vector_for_each (name, &folded->names)
		free(*name);
	vector_deinit(&folded->names);
	vector_deinit(&folded->stacks);
}
