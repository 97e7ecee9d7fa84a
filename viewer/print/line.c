#include "config.h"

#include "viewer/print/line.h"

#include <ctype.h>

#define BLANKS " \t\v\f"

static bool is_quote(char c)
{
	return c == '"' || c == '\'';
}

/* The quote that closes the one at @open, or NULL. */
static char *closing_quote(char *open)
{
	for (char *at = open + 1; *at; at++) {
		if (*at == '\\' && at[1] == *open)
			at++;
		else if (*at == *open)
			return at;
	}
	return NULL;
}

static char *trim(char *text)
{
	size_t length = strlen(text);

	while (length && isspace((unsigned char)text[length - 1]))
		text[--length] = '\0';
	return text + strspn(text, BLANKS);
}

static void cut_comment(char *line)
{
	for (char *at = line; *at; at++) {
		if (is_quote(*at)) {
			at = closing_quote(at) ?: at;
		} else if (*at == '#' && (at == line || isblank((unsigned char)at[-1]))) {
			*at = '\0';
			return;
		}
	}
}

/* Other backslashes stay, for regular expressions. */
static char *unquote(char *open, const char *close)
{
	char *to = open + 1;

	for (const char *from = to; from < close; from++) {
		from += from[0] == '\\' && from[1] == *open && from + 1 < close;
		*to++ = *from;
	}
	*to = '\0';
	return open + 1;
}

static struct error *take_word(char **rest, const char **ret)
{
	char *word = *rest + strspn(*rest, BLANKS);
	char *end = is_quote(*word) ? closing_quote(word) : word + strcspn(word, BLANKS);

	if (!end)
		return error_new("the quote in %s is not closed", word);
	*rest = end + (*end != '\0');
	*ret = !*word ? NULL : is_quote(*word) ? unquote(word, end) : word;
	*end = '\0';
	return NULL;
}

/* All that is left, without the quotes around it. Those inside need no backslash. */
static struct error *take_text(char **rest, const char **ret)
{
	char *text = trim(*rest);
	const size_t length = strlen(text);

	*rest = text + length;
	if (is_quote(*text) && (length < 2 || text[length - 1] != *text))
		return error_new("the quote in %s is not closed at the end", text);
	*ret = !length ? NULL : is_quote(*text) ? unquote(text, text + length - 1) : text;
	return NULL;
}

/* A C++ name has blanks, so only a number at the very end is a word of its own. */
static struct error *take_function(char **rest, struct call *call)
{
	char *text = trim(*rest), *last = text + strlen(text), *end;

	while (last > text && !isblank((unsigned char)last[-1]))
		last--;
	(void)strtoll(last, &end, 0);
	if (last > text && !*end) {
		last[-1] = '\0';
		call->words[1] = last;
	}
	return take_text(rest, &call->words[0]);
}

/* Studio lets two quoted descriptions follow a quoted expression. */
static struct error *take_definition(char **rest, const char **ret)
{
	char *text = trim(*rest), *close = is_quote(*text) ? closing_quote(text) : NULL;

	if (close && isblank((unsigned char)close[1]) &&
	    is_quote(close[1 + strspn(close + 1, BLANKS)]))
		close[1] = '\0';
	return take_text(rest, ret);
}

static struct error *take_arguments(char **rest, struct call *call)
{
	switch (call->command->argument) {
	case ARGUMENT_NONE:
		return NULL;
	case ARGUMENT_TEXT:
		return take_text(rest, &call->words[0]);
	case ARGUMENT_FUNCTION:
		return take_function(rest, call);
	case ARGUMENT_TWO_WORDS:
		return take_word(rest, &call->words[0]) ?: take_word(rest, &call->words[1]);
	case ARGUMENT_WORD_AND_TEXT:
		return take_word(rest, &call->words[0]) ?: take_definition(rest, &call->words[1]);
	default:
		return take_word(rest, &call->words[0]);
	}
}

struct error *line_parse(char *line, struct call *ret)
{
	const char *name = NULL;

	*ret = (struct call){ 0 };
	cut_comment(line);
	struct error *err = take_word(&line, &name);
	if (err || !name || (err = command_find_typed(name + (*name == '-'), &ret->command)))
		return err;
	if (!(err = take_arguments(&line, ret)) && *(line = trim(line)))
		err = error_new("'%s' is too much: it takes %s", line,
				*ret->command->synopsis ? ret->command->synopsis : "no argument");
	return error_wrap(err, "%s", ret->command->name);
}
