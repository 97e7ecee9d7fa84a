/* The rows of an annotated listing, before they have numbers. views/listings.h adds those. */
#pragma once

#include "viewer/listing/code_map.h"
#include "viewer/listing/remarks.h"

enum entry_kind {
	ENTRY_SOURCE,
	ENTRY_INSTRUCTION,
	ENTRY_BRANCH_TARGET,
	ENTRY_INDEX,
	ENTRY_REMARK,
};

struct entry {
	enum entry_kind kind;
	bool has_values;
	struct source_line source;
	uint64_t address, size;
	char *text; /* not safe on a terminal */

	uint64_t target; /* of a direct jump or call, or 0 */
	bool is_call;
	bool changes_file;			 /* an index within a function's code */
	const struct source_function *inlined;	 /* in a disassembly: the innermost, or NULL */
	double exclusive_share, inclusive_share; /* of the sort metric; set by listings_build() */
};

typedef VECTOR(struct entry) entry_list;

/* A source file, split into lines. */
struct listed_file {
	const char *path;
	struct source_file file;
	VECTOR(const char *) lines;
	struct remarks remarks;
};

struct listing {
	const struct session *session;
	const struct listing_target *target;
	const struct listing_style *style;
	bool is_compared; /* other modules may number their lines differently */
	struct search_places search;
	struct code_map map;
	VECTOR(char *) headings; /* with the warnings; not safe on a terminal */
	entry_list entries;
	struct map files; /* by the hash of their path */
};

struct listing listing_start(const struct session *session, const struct listing_target *target,
			     const struct listing_settings *settings, enum listing_kind kind);
void listing_deinit(struct listing *listing);
void entries_deinit(entry_list *entries);

MUST_CHECK struct error *listing_add_source(struct listing *listing);
MUST_CHECK struct error *listing_add_disassembly(struct listing *listing);

/* For those two. */
PRINTF_LIKE(2, 3) void listing_heading(struct listing *listing, const char *format, ...);
/* Names @module, and warns if the target's file is not the one that it was built from. */
void listing_name_module(struct listing *listing, struct module *module);
/* Never NULL. A file that cannot be read has no lines, and draws a warning. */
const struct listed_file *listing_file(struct listing *listing, const char *path);
void listing_add_line(struct listing *listing, const struct listed_file *file, uint32_t line,
		      bool has_values);
void listing_add_remarks(struct listing *listing, const struct listed_file *file, uint32_t line);
/* @other_file is NULL, or where the instructions come from if not from the function's file. */
void listing_add_index(struct listing *listing, const struct piece *piece, const char *other_file);
