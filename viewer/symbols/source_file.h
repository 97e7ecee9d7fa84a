/* The text of a source file, and whether it is still the text that was compiled. */
#pragma once

#include "collector/base/buffer.h"
#include "viewer/reader/experiment.h"
#include "viewer/symbols/source_list.h"

/* From best to worst. */
enum source_state {
	SOURCE_VERIFIED,  /* it has the compiler's checksum */
	SOURCE_OLDER,	  /* there is no checksum, and it is no newer than the load object */
	SOURCE_NEWER,	  /* there is no checksum, and it may have changed */
	SOURCE_DIFFERENT, /* it fails the checksum */
};

/* What is known about the file that was compiled. */
struct source_query {
	const struct experiment *experiment;
	const struct load_object *object;
	const char *path;   /* from DWARF, joined to the folder of the compilation */
	const uint8_t *md5; /* from source_list_find_md5, or NULL */
};

struct path_map {
	const char *from, *to;
};

/* Where else to look. All zeroes is nowhere. */
struct source_places {
	VECTOR(struct path_map) maps; /* each replaces whole leading components */
	text_list folders;	      /* tried with the whole path and each shorter tail of it */
};

struct source_file {
	struct buffer text;
	char *found_at;
	bool is_archived, is_public; /* public: anyone may read it */
	enum source_state state;
	char *warning; /* NULL, or a sentence for the reader; not safe on a terminal */
};

/*
 * Tries the archive, the path itself, the maps and the folders of @places, which may be NULL. The
 * first file that gives no cause for doubt wins, or else the best. With none, errnum is ENOENT.
 */
MUST_CHECK struct error *source_file_open(const struct source_query *query,
					  const struct source_places *places,
					  struct source_file *ret);
/* The file at its own path alone. */
MUST_CHECK struct error *source_file_open_original(const struct source_query *query,
						   struct source_file *ret);
void source_file_deinit(struct source_file *file);

/* The name in archives/ of a copy that was in @state when it was made. The caller frees it. */
char *source_archive_name(const struct source_query *query, enum source_state state);
