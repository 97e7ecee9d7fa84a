#include "config.h"

#include "gdbext/request.h"

#include "collector/base/text.h"

/* In the order of _dwell_describe. */
enum section {
	SECTION_EVENT,
	SECTION_SUBCOMMAND,
	SECTION_INFERIORS,
	SECTION_SHELL,
	SECTION_WRAPPER,
	SECTION_ARGUMENTS,
	SECTION_USER_COMMANDS,
	SECTION_COUNT,
};

#define SECTION_END "\036\n"

void request_deinit(struct request *request)
{
	words_deinit(&request->words);
	free(TAKE(request->program));
	free(TAKE(request->exec_wrapper));
}

bool request_is_command(const struct request *request, const char *topic)
{
	return request->words.list.count && text_equal(request->words.list.items[0], topic);
}

/* @rest is what follows the other columns, which are padded with blanks. */
static char *parse_program(const char *rest, bool in_mi_syntax)
{
	size_t length = strcspn(rest, in_mi_syntax ? "\"" : "\n");

	while (length && rest[length - 1] == ' ')
		length--;
	return *rest == '/' ? xstrndup(rest, length) : NULL;
}

/* The current row reads "* 1  process 123  1 (native)  /bin/ls", or the same in MI's syntax. */
static void parse_inferiors(const char *table, struct request *request)
{
	const char *current = strchr(table, '*');

	if (!current)
		return;
	AUTO_FREE char *row = xstrndup(current, strcspn(current, "/}\n"));
	const char *connection = strchr(row, '(');
	const char *process = strstr(row, "process ");

	request->program = parse_program(current + strlen(row), request->in_mi_syntax);
	request->inferior_number = (int)strtol(row + strcspn(row, "0123456789"), NULL, 10);
	if (connection && text_starts_with(connection, "(core")) {
		request->inferior = INFERIOR_CORE;
	} else if (connection && !text_starts_with(connection, "(native")) {
		request->inferior = INFERIOR_REMOTE;
	} else if (process) {
		request->inferior = INFERIOR_LIVE;
		request->pid = (pid_t)strtol(process + strlen("process "), NULL, 10);
	}
}

/* The byte for the escape sequence after a backslash. *@next is left on its last character. */
static uint8_t unescape(const char **next)
{
	AUTO_FREE char *octal = xstrndup(*next, MIN(strspn(*next, "01234567"), 3));

	if (!*octal)
		return **next == 't' ? '\t' : **next == 'n' ? '\n' : (uint8_t) * *next;
	*next += strlen(octal) - 1;
	return (uint8_t)strtoul(octal, NULL, 8);
}

/* What lies between the outermost double quotes. */
static char *quoted_value(const char *text, bool is_escaped)
{
	const char *first = strchr(text, '"'), *last = strrchr(text, '"');
	struct buffer value = { 0 };

	for (const char *next = first; next && ++next < last;) {
		if (is_escaped && *next == '\\') {
			next++;
			buffer_append_byte(&value, unescape(&next));
		} else {
			buffer_append_byte(&value, (uint8_t)*next);
		}
	}
	return buffer_take_string(&value);
}

/* Under MI, newer GDBs pipe some lines as stream records, ~"text". Their text is never longer. */
static void unwrap_stream_records(char *text)
{
	AUTO_FREE char *copy = xstrdup(text);
	char *rest = copy;

	for (const char *line; (line = strsep(&rest, "\n"));) {
		AUTO_FREE char *plain = text_starts_with(line, "~\"")
						? quoted_value(line, true)
						: xasprintf("%s%s", line, rest ? "\n" : "");

		text = stpcpy(text, plain);
	}
}

/* The line reads "_DWELL_ARGUMENTS = : WORD...". */
static void parse_arguments(char *line, struct request *request)
{
	const char *colon = strchr(line, ':');

	*strchrnul(line, '\n') = '\0';
	request->arguments = colon ? colon + 1 + strspn(colon + 1, " ") : "";
	words_split(&request->words, request->arguments);
}

struct error *request_parse(char *text, struct request *ret)
{
	char *sections[SECTION_COUNT] = { text };
	size_t count = 1;

	if (text_starts_with(text, "~\""))
		unwrap_stream_records(text);
	for (char *end; count < SECTION_COUNT && (end = strstr(text, SECTION_END)); count++) {
		*end = '\0';
		text = sections[count] = end + strlen(SECTION_END);
	}
	*ret = (struct request){ .event = sections[SECTION_EVENT] };
	if (!*ret->event || (count > SECTION_INFERIORS && count < SECTION_COUNT))
		return error_new("GDB's request did not reach the plugin");
	ret->text = count > SECTION_SUBCOMMAND ? sections[SECTION_SUBCOMMAND] : "";
	if (count > SECTION_SUBCOMMAND && text_equal(ret->event, "command"))
		words_split(&ret->words, sections[SECTION_SUBCOMMAND]);
	if (count < SECTION_COUNT)
		return NULL;

	ret->described = true;
	ret->in_mi_syntax = strstr(sections[SECTION_SHELL], "value=");
	ret->startup_with_shell = !strstr(sections[SECTION_SHELL], "off");
	ret->exec_wrapper = quoted_value(sections[SECTION_WRAPPER], ret->in_mi_syntax);
	ret->user_commands = sections[SECTION_USER_COMMANDS];
	parse_inferiors(sections[SECTION_INFERIORS], ret);
	parse_arguments(sections[SECTION_ARGUMENTS], ret);
	return NULL;
}
