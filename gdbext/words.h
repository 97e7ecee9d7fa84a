/* Splits a GDB command line into the words of a subcommand. */
#pragma once

#include "collector/base/vector.h"

struct words {
	VECTOR(char *) list;
};

void words_deinit(struct words *words);

/*
 * Add the words of @line. Quotes group, and a backslash protects a blank, a quote or another
 * backslash. Any other backslash, and a quote that is never closed, is plain text.
 */
void words_split(struct words *words, const char *line);
