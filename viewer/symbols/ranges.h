/* Stretches of code, sorted by address, and the search for the one that holds an address. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "collector/base/vector.h"

struct code_range {
	uint64_t start, end;
	const char *name;   /* or NULL */
	uint64_t reach;	    /* the highest end up to here, since ranges may nest */
	const char *source; /* the file of a static function, or NULL */
	uint32_t unit;	    /* tells files of one name apart; 0 without a file */
	uint8_t obscurity;  /* of aliases, the least obscure is shown */
	bool is_part;	    /* split off the function, which calls it */
};

typedef VECTOR(struct code_range) code_ranges;

void code_ranges_add(code_ranges *ranges, uint64_t start, uint64_t size, const char *name);
/* Call this after the last addition. */
void code_ranges_sort(code_ranges *ranges);

/* The last range that starts at or before @address, or NULL. Of aliases, the name to show. */
const struct code_range *code_ranges_before(const code_ranges *ranges, uint64_t address);
/* The innermost range that holds @address, or NULL. */
const struct code_range *code_ranges_find(const code_ranges *ranges, uint64_t address);
