/* The numbers in settings, read and written exactly and whatever the locale. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "collector/base/buffer.h"

/* A list of these ends with a NULL suffix. */
struct value_unit {
	const char *suffix;
	uint64_t size;
};

/*
 * Parse a decimal such as 12 or 0.25 and one of @units. What is finer than 1 is dropped, but
 * only zero gives 0. What is too large gives UINT64_MAX.
 */
bool value_parse(const char *text, const struct value_unit *units, uint64_t *ret);

/* Append @value / @unit, a power of ten, without trailing zeroes. */
void value_append(struct buffer *out, uint64_t value, uint64_t unit);

struct value_word {
	const char *word;
	uint64_t value;
};

/* @words ends with a NULL word. */
bool value_find_word(const struct value_word *words, const char *word, uint64_t *ret);
/* Whether @text lifts a limit. */
bool value_means_none(const char *text);
