/* Reads callgrind's format. Repeated lines are summed, so memory follows distinct places. */
#pragma once

#include <stdio.h>

#include "collector/base/error.h"
#include "collector/base/map.h"
#include "collector/base/vector.h"
#include "collector/format/kind_count.h"

enum {
	CALLGRIND_MAX_EVENTS = 64,
	CALLGRIND_MAX_LINE = 1 << 20,
	CALLGRIND_MAX_ROWS = 1 << 24, /* of each table */
	CALLGRIND_UNKNOWN = 0,	      /* the text "???" */
};

/* Distinct keys, numbered in the order of their arrival. */
struct key_table {
	VECTOR(struct key { uint64_t word[5]; }) keys;
	struct map ids;
};

/* What the words of each table's keys are. Objects, files and names are indexes of texts. */
enum {
	SYM_OBJECT,
	SYM_FILE,
	SYM_NAME
};
enum {
	NODE_SYMBOL,
	NODE_CONTEXT
}; /* a function at one level of recursion, as in f'2 */
enum {
	PLACE_SYMBOL,
	PLACE_ADDRESS,
	PLACE_LINE,
	PLACE_FILE
};
enum {
	ROW_TYPE,
	ROW_NODE,
	ROW_PLACE,
	ROW_TARGET_NODE,
	ROW_TARGET_PLACE
};
enum {
	ROW_SELF = ARC_BRANCH + 1
}; /* the other types are those of arcs */

struct callgrind_column {
	char *name;
	VECTOR(uint64_t) values; /* by row, and 0 past its end. For a call, all beneath it */
	uint64_t total;
};

/* All zeroes is empty. */
struct callgrind {
	VECTOR(char *) texts;
	struct map text_ids;
	struct key_table symbols, nodes, places, rows;
	VECTOR(struct callgrind_column) events;
	struct callgrind_column taken; /* how often each arc was */
	char *command, *creator;
	uint64_t pid;
	bool has_addresses;
	bool is_incomplete; /* callgrind wrote it, and its costs do not reach a line of totals */
};

/* Add @stream (fmemopen makes one of a buffer) to @profile. Deinit after an error too. */
MUST_CHECK struct error *callgrind_read(FILE *stream, const char *name, struct callgrind *profile);
void callgrind_deinit(struct callgrind *profile);

static inline const uint64_t *key_at(const struct key_table *table, uint64_t index)
{
	return table->keys.items[index].word;
}

static inline uint64_t column_at(const struct callgrind_column *column, size_t row)
{
	return row < column->values.count ? column->values.items[row] : 0;
}
