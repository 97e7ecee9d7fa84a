/* Which code of a module came from a source file or a function, whether or not it ever ran. */
#pragma once

#include "viewer/symbols/debug_info.h"
#include "viewer/symbols/naming.h"

/* A file, a function, or a function as seen from a file. */
struct listing_target {
	struct module *module;
	const char *file; /* NULL if the function has no lines */
	bool is_function, is_inlined;
	bool is_whole;		/* all the module's code, for a disassembly */
	bool is_alone;		/* without the rest of its file */
	uint64_t address, size; /* of a function that is not inlined; the size is 0 if unknown */
	struct source_line definition;
};

/* A function, or one of its clones or cold parts. */
struct piece {
	uint64_t start, end;
	const char *symbol; /* or NULL */
	struct source_line definition;
	uint32_t first_line; /* that has code, in the target's file */
	bool is_target;	     /* it is the target function, or has it inlined */
};

struct code_map {
	VECTOR(struct piece) pieces;	/* by address */
	struct map lines;		/* those of the file that have code */
	uint32_t first_line, last_line; /* of the target function in the file, or 0 */
};

struct code_map code_map_of(struct symbols *symbols, const struct listing_target *target);
void code_map_deinit(struct code_map *map);

/* The name of the function that holds @address. Free it. */
char *code_name_at(struct image *image, const struct naming *naming, uint64_t address);
bool same_file(const char *a, const char *b);
