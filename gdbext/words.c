#include "config.h"

#include "gdbext/words.h"

#include "collector/base/buffer.h"

#define BLANKS " \t"

void words_deinit(struct words *words)
{
	vector_for_each (word, &words->list)
		free(*word);
	vector_deinit(&words->list);
}

/* Append one word to @word, and return what follows it. */
static const char *take_word(const char *next, struct buffer *word)
{
	for (char quote = 0; *next && (quote || !strchr(BLANKS, *next)); next++) {
		const char *protected = quote == '\'' ? "" : quote ? "\"\\" : BLANKS "'\"\\";

		if (*next == '\\' && next[1] && strchr(protected, next[1]))
			buffer_append_byte(word, (uint8_t) * ++next);
		else if (*next == quote)
			quote = 0;
		else if (!quote && strchr("'\"", *next) && strchr(next + 1, *next))
			quote = *next;
		else
			buffer_append_byte(word, (uint8_t)*next);
	}
	return next;
}

void words_split(struct words *words, const char *line)
{
	for (line += strspn(line, BLANKS); *line; line += strspn(line, BLANKS)) {
		struct buffer word = { 0 };

		line = take_word(line, &word);
		vector_push(&words->list, buffer_take_string(&word));
	}
}
