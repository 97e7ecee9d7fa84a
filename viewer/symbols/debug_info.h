/* The DWARF of one module. A unit is read when an address in it is first asked for. */
#pragma once

#include <elfutils/libdw.h>

#include "viewer/symbols/image.h"
#include "viewer/symbols/source.h"
#include "viewer/symbols/source_list.h"

/* A function of the source. Its inlined copies in all units share one of these. */
struct source_function {
	char *name; /* mangled, if `is_symbol` */
	bool is_symbol;
	struct source_line declared;
};

struct source_frame {
	const struct source_function *inlined; /* NULL for the function that owns the code */
	struct source_line source;	       /* for a caller, the line of the call */
};

typedef VECTOR(struct source_frame) source_frames;

struct debug_info;

/*
 * Works also where there is no DWARF, and then knows nothing. @image may be NULL. The first
 * problem, now or later, adds an allocated text about @name to @warnings.
 */
struct debug_info *debug_info_create(struct image *image, const char *name, text_list *warnings);
void debug_info_destroy(struct debug_info *info);
/* Replace what it was created with. A problem that it has told is told again. */
void debug_info_hand_over(struct debug_info *info, const char *name, text_list *warnings);
/* For what is not about code. NULL if there is none. */
struct Dwarf *debug_info_dwarf(const struct debug_info *info);

/* Replace @frames by those at @address, outermost first. There is at least one. */
void debug_info_frames(struct debug_info *info, uint64_t address, source_frames *frames);
/* Where the function that owns the code at @address is defined. */
struct source_line debug_info_definition(struct debug_info *info, uint64_t address);
/* Its entry, for its variables. NULL if it has none, or is in a split unit. */
Dwarf_Die *debug_info_function_entry(struct debug_info *info, uint64_t address);
/* Whether @symbol, at @address, is an external Fortran procedure's name and an underscore. */
bool debug_info_has_fortran_suffix(struct debug_info *info, uint64_t address, const char *symbol);
/* The entry of the function that the call which ends at @address names, if in this module; or 0. */
uint64_t debug_info_call_target(struct debug_info *info, uint64_t address);
/*
 * Whether the function at @entry has a tail call to the one called @symbol, or to the one at
 * @target if that is not 0. *@ret_site is where, or 0 if it has other ways to leave by a jump.
 */
bool debug_info_jumps_to(struct debug_info *info, uint64_t entry, const char *symbol,
			 uint64_t target, uint64_t *ret_site);
/*
 * Add the inlined copies of the functions that @is_wanted accepts, and the last byte of each call
 * of one: that is all that a stack keeps of a function which has left by a tail call.
 */
void debug_info_find_copies(struct debug_info *info,
			    bool (*is_wanted)(void *context, const char *name), void *context,
			    code_ranges *ranges);
/* Whether the compiler took a checksum of the source file at @path. */
bool debug_info_find_md5(struct debug_info *info, const char *path, uint8_t ret[MD5_SIZE]);
/* In the order of addresses. With a @file, only its lines. */
line_table debug_info_lines(struct debug_info *info, const char *file, uint64_t start,
			    uint64_t end);
