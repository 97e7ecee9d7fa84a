/*
 * The search for separate debug files: the experiment's archives, DWELL_DEBUG_PATH, /usr/lib/debug,
 * the object's own folder, and last the servers of DEBUGINFOD_URLS. A file is used only if its
 * build ID matches or, for an object without one, its checksum.
 */
#pragma once

#include "viewer/reader/experiment.h"
#include "viewer/symbols/elf_file.h"

struct debug_search {
	VECTOR(char *) archives;
	struct error *rejected; /* why the first file that was there could not be used */
};

void debug_search_deinit(struct debug_search *search);

/* These leave @ret empty if they find nothing. @elf is @object's own file. */
void debug_file_of_object(struct debug_search *search, const struct load_object *object, Elf *elf,
			  struct elf_file *ret);
void debug_file_by_build_id(struct debug_search *search, const char *build_id,
			    struct elf_file *ret);
