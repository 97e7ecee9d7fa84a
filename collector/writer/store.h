/* Where an experiment goes: its name, its group and its notes. Nothing here overwrites anything. */
#pragma once

#include <stdbool.h>

#include "collector/base/error.h"

/* Each may be NULL. */
struct store_names {
	const char *directory, *experiment, *group;
	const char *stem; /* of a numbered name, in place of "test" */
};

/*
 * Create the experiment's folder, or with @dry_run only check that it could be. A taken name of
 * the form STEM.N.er gets the next number, and sets @ret_renumbered.
 */
MUST_CHECK struct error *store_create(const struct store_names *names, bool dry_run,
				      char **ret_path, bool *ret_renumbered);
/* The same with @notes, which may be empty. Nothing is left after a failure. */
MUST_CHECK struct error *store_create_with_notes(const struct store_names *names, const char *notes,
						 char **ret_path);
/* Add the experiment at @path to the group, if there is one. */
MUST_CHECK struct error *store_join_group(const struct store_names *names, const char *path);
MUST_CHECK struct error *store_write_notes(const char *path, const char *notes);
/* Remove an experiment that store_create made and that never got to record. */
void store_discard(const char *path);
