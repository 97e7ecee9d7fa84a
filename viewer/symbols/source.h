/* What debug information says of source code. Texts last as long as the symbols do. */
#pragma once

#include <stdint.h>

#include "collector/base/vector.h"

struct source_line {
	const char *file; /* a normalised path, one pointer per module; NULL if unknown */
	uint32_t line;	  /* 0 if unknown, or for code that the compiler made up */
};

/* The code from `start` up to `end` is from one line of the innermost function there. */
struct line_range {
	uint64_t start, end;
	struct source_line source;
};

typedef VECTOR(struct line_range) line_table;
