/* Users' text: testing it, and keeping it text wherever it goes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "collector/base/buffer.h"

bool text_equal(const char *a, const char *b);
bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);
/* What follows the first @phrase in @text, or NULL; and the number there, or 0. */
const char *text_after(const char *text, const char *phrase);
uint64_t text_number_after(const char *text, const char *phrase, int base);
/* The length of the UTF-8 byte order mark that @text starts with, or 0. */
size_t text_byte_order_mark(const char *text);

/* Parse all of @text as decimal digits. False for a sign, a blank or a value above @max. */
bool text_to_unsigned(const char *text, uint64_t max, uint64_t *ret);

/*
 * A copy that is safe on a terminal: control characters and bytes that are not UTF-8 become
 * \xNN. The caller frees it.
 */
char *text_printable(const char *text);

/* Append @word so that a POSIX shell reads it back as one word, with quotes only if needed. */
void text_append_shell_word(struct buffer *out, const char *word);
/* Append an extended regular expression that matches just @text. Double quotes are escaped too. */
void text_append_regex_literal(struct buffer *out, const char *text);
