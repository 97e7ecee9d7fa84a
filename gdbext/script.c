#include "config.h"

#include "gdbext/script.h"

#include <string.h>

#include "collector/base/cleanup.h"
#include "collector/base/text.h"

void script_append_escaped(struct buffer *script, const char *text)
{
	for (const char *next = text; *next; next++) {
		const uint8_t byte = (uint8_t)*next;
		const bool at_edge = next == text || !next[1];

		/* GDB trims blanks, replaces $arg0, and ends the first half of `pipe` at a bar. */
		if (byte < ' ' || byte >= 0x7f || strchr("\\\"$|", byte) ||
		    (byte == ' ' && at_edge))
			buffer_printf(script, "\\%03o", byte);
		else
			buffer_append_byte(script, byte);
	}
}

void script_echo(struct buffer *script, const char *text)
{
	while (*text) {
		const char *end = strchrnul(text, '\n');
		AUTO_FREE char *line = strndup(text, (size_t)(end - text));

		buffer_append_string(script, "echo ");
		script_append_escaped(script, line ? line : "");
		buffer_append_string(script, "\\n\n");
		text = end + (*end != '\0');
	}
}

/* In a command of their own, since `pipe` would end them at a bar. */
void script_ask(struct buffer *script, const char *event, const char *commands)
{
	buffer_printf(script,
		      "server define _dwell_question\necho %s\\036\\n\n%s\nend\n"
		      "_dwell_set $_dwell_asks 1\n",
		      event, commands);
}

/* A backslash after a dollar hides $arg0 from `eval`. */
static bool is_special(const char *text, const char *at)
{
	return *at == '\\' || *at == '"' || (at > text && at[-1] == '$');
}

void script_fail(struct buffer *script, const char *message)
{
	AUTO_FREE char *printable = text_printable(message);
	AUTO_DEINIT(buffer_deinit) struct buffer word = { 0 };

	/* _dwell_command puts it in a command line, between double quotes. */
	for (const char *next = printable; *next; next++)
		buffer_printf(&word, "%s%c", is_special(printable, next) ? "\\" : "", *next);
	/* The pipe hides the warning that C is not the language of the frame. */
	buffer_append_string(script, "_dwell_save_status\n"
				     "pipe with language c -- set $_dwell_error = \"");
	script_append_escaped(script, buffer_string(&word));
	buffer_append_string(script, "\" | cat >/dev/null\n_dwell_restore_status\n"
				     "_dwell_set $_dwell_failed 1\n");
}
