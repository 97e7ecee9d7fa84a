#include "config.h"

#include "collector/base/text.h"

#include <stdlib.h>
#include <string.h>

bool text_equal(const char *a, const char *b)
{
	return strcmp(a, b) == 0;
}

bool text_starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
	const size_t length = strlen(text), suffix_length = strlen(suffix);

	return length >= suffix_length && text_equal(text + length - suffix_length, suffix);
}

const char *text_after(const char *text, const char *phrase)
{
	const char *at = strstr(text, phrase);

	return at ? at + strlen(phrase) : NULL;
}

uint64_t text_number_after(const char *text, const char *phrase, int base)
{
	return strtoull(text_after(text, phrase) ?: "", NULL, base);
}

size_t text_byte_order_mark(const char *text)
{
	static const char mark[] = "\xef\xbb\xbf";

	return text_starts_with(text, mark) ? strlen(mark) : 0;
}

bool text_to_unsigned(const char *text, uint64_t max, uint64_t *ret)
{
	uint64_t value = 0;

	if (!*text)
		return false;
	for (; *text; text++)
		if (*text < '0' || *text > '9' || __builtin_mul_overflow(value, 10, &value) ||
		    __builtin_add_overflow(value, *text - '0', &value) || value > max)
			return false;
	*ret = value;
	return true;
}

/* The length of the printable UTF-8 character at @text, or 0. */
static size_t printable_length(const uint8_t *text)
{
	/* Anything smaller is an overlong form or, in two bytes, a C1 control. */
	static const uint32_t smallest[] = { [2] = 0xa0, [3] = 0x800, [4] = 0x10000 };

	if (text[0] < 0x80)
		return text[0] >= ' ' && text[0] != 0x7f;
	if (text[0] < 0xc0 || text[0] >= 0xf8)
		return 0;

	const size_t length = text[0] >= 0xf0 ? 4 : text[0] >= 0xe0 ? 3 : 2;
	uint32_t code = text[0] & (0x7fU >> length);
	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (text[i] & 0x3f);
	}
	const bool surrogate = code >= 0xd800 && code < 0xe000;
	return code >= smallest[length] && code <= 0x10ffff && !surrogate ? length : 0;
}

char *text_printable(const char *text)
{
	struct buffer out = { 0 };

	for (const uint8_t *next = (const uint8_t *)text; *next;) {
		const size_t length = printable_length(next);

		if (length)
			buffer_append(&out, next, length);
		else
			buffer_printf(&out, "\\x%02x", *next);
		next += length ? length : 1;
	}
	return buffer_take_string(&out);
}

void text_append_shell_word(struct buffer *out, const char *word)
{
	static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
				    "0123456789_-+./:,@%";

	if (*word && !word[strspn(word, plain)]) {
		buffer_append_string(out, word);
		return;
	}
	buffer_append_byte(out, '\'');
	for (; *word; word++) {
		if (*word == '\'')
			buffer_append_string(out, "'\\''");
		else
			buffer_append_byte(out, (uint8_t)*word);
	}
	buffer_append_byte(out, '\'');
}

void text_append_regex_literal(struct buffer *out, const char *text)
{
	for (; *text; text++) {
		if (strchr(".[\\()*+?{|^$\"", *text))
			buffer_append_byte(out, '\\');
		buffer_append_byte(out, (uint8_t)*text);
	}
}
