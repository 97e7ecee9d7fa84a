/* One DWARF compilation unit: its functions and inlined calls by address, and its lines. */
#pragma once

#include <elfutils/libdw.h>

#include "collector/base/error.h"
#include "collector/base/map.h"
#include "viewer/symbols/source.h"
#include "viewer/symbols/split_code.h"
#include "viewer/symbols/split_search.h"

/* Code that belongs to a unit or a scope. Spans may nest and overlap. */
struct span {
	uint64_t start, end;
	uint64_t reach; /* the highest end up to here */
	uint32_t owner;
};

typedef VECTOR(struct span) span_list;

/* Returns how many ranges of @die hold code that the linker kept, or -1 for damage. */
int spans_add(span_list *spans, const struct split_code *code, Dwarf_Die *die, uint32_t owner);
void spans_sort(span_list *spans);
/* The spans that hold @address: the first after NULL, and NULL after the last. */
const struct span *spans_next(const span_list *spans, uint64_t address, const struct span *span);

/* A function with code of its own, or a call that was inlined. */
struct scope {
	Dwarf_Die die;
	uint32_t caller; /* of an inlined call; NO_SCOPE for a function */
};

#define NO_SCOPE UINT32_MAX

struct call_site {
	Dwarf_Die die;
	uint64_t address;  /* of a byte of the instruction: the last, unless it is a tail call */
	uint32_t function; /* a scope */
	bool is_tail;
};

struct path_pool {
	struct map by_text;   /* owns the paths */
	struct map by_origin; /* by the address of libdw's name for the file */
};

void path_pool_deinit(struct path_pool *paths);

struct dwarf_unit {
	Dwarf_Die die;	/* has the lines */
	Dwarf_Die tree; /* has the scopes: the same, unless the unit is split */
	struct found_split *split;
	struct split_code *code; /* NULL unless the unit is split */
	struct path_pool *paths;
	bool is_read;
	VECTOR(struct scope) scopes; /* callers first */
	span_list spans;
	VECTOR(struct call_site) calls; /* in the order of the tree */
	struct map call_indexes;	/* from 1, by address; not of tail calls */
};

/* After a failure the unit has no scopes, but may still have lines. */
MUST_CHECK struct error *unit_read(struct dwarf_unit *unit, struct split_search *splits);
void unit_deinit(struct dwarf_unit *unit);

/* The innermost scope that holds @address, or NO_SCOPE. */
uint32_t unit_scope_at(const struct dwarf_unit *unit, uint64_t address);
/* The same for a function with code of its own. */
uint32_t unit_function_at(const struct dwarf_unit *unit, uint64_t address);
struct source_line unit_line_at(struct dwarf_unit *unit, uint64_t address);
/* The place that two attributes of @die give, such as DW_AT_call_file and DW_AT_call_line. */
struct source_line unit_place(struct dwarf_unit *unit, Dwarf_Die *die, unsigned file_attribute,
			      unsigned line_attribute);
/* Add the lines with code from @start up to @end; only those of @file, unless it is NULL. */
void unit_add_lines(struct dwarf_unit *unit, const char *file, uint64_t start, uint64_t end,
		    line_table *table);
