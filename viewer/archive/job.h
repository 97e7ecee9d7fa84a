/* One run of `dwell archive`: what was asked for, and what has been done. */
#pragma once

#include <elfutils/libdw.h>
#include <regex.h>

#include "viewer/archive/shelf.h"

enum source_choice {
	SOURCES_NONE,
	SOURCES_USED, /* of the compilation units that have events */
	SOURCES_ALL,
};

enum file_role {
	ROLE_OBJECT,
	ROLE_DEBUG,
	ROLE_SOURCE,
	ROLE_COUNT,
};

struct job {
	const char *program;
	bool is_quiet, rewrites;
	enum source_choice sources;
	const regex_t *source_filter; /* may be NULL */
	int shared_fd;

	size_t added[ROLE_COUNT], unshared, missing_objects;
	struct error *failure; /* the first write that failed; none is tried after it */
};

/* One build of a load object, and every address in it that any process of the family used. */
struct build {
	const struct experiment *experiment;
	const struct load_object *object;
	VECTOR(uint64_t) offsets;
};

PRINTF_LIKE(2, 3) void job_warn(const struct job *job, const char *format, ...);
/* Store @item, unless it is there already. */
void job_store(struct job *job, const struct shelf *shelf, enum file_role role,
	       const struct shelf_item *item);

/* The object itself, its debug files, and the sources that @job asks for. */
void archive_build(struct job *job, const struct shelf *shelf, struct build *build);
void archive_sources(struct job *job, const struct shelf *shelf, struct build *build, Dwarf *dwarf);
