/* The load objects of a run under valgrind, and the frames of a callgrind profile's places. */
#pragma once

#include "collector/count/callgrind.h"
#include "collector/count/valgrind.h"
#include "collector/writer/archive.h"
#include "collector/writer/writer.h"

/* Files by path, each opened once. All zeroes is empty, and archives nothing. */
struct code_files {
	VECTOR(struct object *) objects;
	struct object_cache *cache;
	struct archiver *archiver;
	uint64_t not_after; /* a file changed since then is not the one that ran */
};

/* NULL unless @path is an ELF file, and the one that ran. */
const struct object *code_files_find(struct code_files *files, const char *path);
/* The id of @object in the experiment of @writer, whose objects so far are in @ids. */
uint32_t code_files_store(struct code_files *files, const struct object *object,
			  struct writer *writer, struct map *ids);
/* Returns the first failure to archive. */
MUST_CHECK struct error *code_files_finish(struct code_files *files);

/*
 * Write the objects and symbols of @profile, and return a frame for each place, which the caller
 * frees. Code whose file cannot be used keeps the names and lines of the profile. @log may be NULL.
 */
struct stored_frame *code_frames(struct code_files *files, const struct callgrind *profile,
				 const struct valgrind_log *log, struct writer *writer);
