/* A profile's values by source line, instruction or load object. */
#pragma once

#include "viewer/analysis/calls.h"

/* All but the last need a profile that is `by_location`. */
enum site_kind {
	SITE_LINE,	/* a line of one function; all its code without lines is one site */
	SITE_FILE_LINE, /* a line of a file, whichever functions and modules have code from it */
	SITE_PC,	/* an address in a module, with all that is inlined there */
	SITE_OBJECT,	/* the load objects of one file name; an artificial function is its own */
};

typedef uint32_t site_id;

enum {
	TOTAL_SITE = 0
};

struct site {
	function_id function; /* for a PC, the one that owns the code; else any of those there */
	uint64_t address;     /* for a caller, the call's last byte; for a line, the lowest seen */
	struct source_line source; /* for a PC, that of the innermost inlined function */
};

struct sites {
	struct profile *profile;
	enum site_kind kind;
	VECTOR(struct site) list; /* by id */
	site_id *by_node;
	struct function_value **values; /* by metric, on demand: use sites_values() */
};

/* @profile must outlive the result. */
struct sites *sites_create(struct profile *profile, enum site_kind kind);
void sites_destroy(struct sites *sites);
DEFINE_AUTO(struct sites, sites_destroy)

/* By site id. An event counts once towards the inclusive value of each site in its stack. */
const struct function_value *sites_values(struct sites *sites, size_t metric);
