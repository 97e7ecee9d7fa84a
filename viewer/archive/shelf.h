/*
 * Writes into the archives/ of one experiment. Names and links there may be a stranger's, so
 * nothing is written through a link or under a name that leads elsewhere.
 */
#pragma once

#include "viewer/reader/experiment.h"

struct shelf {
	char *path;
	int fd;
	int shared_fd; /* a folder whose files many experiments link to, or -1; not owned */
};

struct shelf_item {
	const char *name;
	const void *data;
	size_t size;
	bool is_public; /* anyone may read the original */
};

/* Creates the folder if need be. Call shelf_deinit whatever the result. */
MUST_CHECK struct error *shelf_init(struct shelf *shelf, const struct experiment *experiment,
				    int shared_fd);
void shelf_deinit(struct shelf *shelf);

bool shelf_name_is_valid(const char *name);
/* Whether a file of that name has those very bytes. */
bool shelf_holds(const struct shelf *shelf, const struct shelf_item *item);
/* Replaces any file of that name, in one step. *@ret_is_shared: it is also in the shared folder. */
MUST_CHECK struct error *shelf_put(const struct shelf *shelf, const struct shelf_item *item,
				   bool *ret_is_shared);
