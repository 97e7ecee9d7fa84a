/*
 * Keeps more descriptors open than RLIMIT_NOFILE allows in one table. Whenever a quarter of the
 * limit has gathered, an idle thread takes those into a table of its own. All zeroes is empty.
 */
#pragma once

#include "collector/base/error.h"
#include "collector/base/vector.h"

typedef VECTOR(int) fd_list;
typedef void fd_visitor(int fd, void *context);

struct fd_store {
	fd_list own; /* in the caller's table */
	VECTOR(struct fd_keeper *) keepers;
};

/* Takes over @fd, also after an error. The number means nothing to the caller afterwards. */
MUST_CHECK struct error *fd_store_add(struct fd_store *store, int fd);
/* @visit may run in another thread, while the caller waits, and may use no other descriptor. */
void fd_store_visit(const struct fd_store *store, fd_visitor *visit, void *context);
/* Close them all. */
void fd_store_deinit(struct fd_store *store);
