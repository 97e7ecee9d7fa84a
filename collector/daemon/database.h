/*
 * A folder of epochs, as its one daemon holds it. What is the daemon's own lies in .daemon: the
 * lock, the socket, work in progress, and the copies of programs to which epochs have hard links.
 */
#pragma once

#include <stdbool.h>
#include <time.h>

#include "collector/base/buffer.h"
#include "collector/base/error.h"
#include "collector/base/vector.h"

#define DATABASE_OWN ".daemon"

struct database {
	char *path, *own; /* absolute */
	char *id;	  /* tells its epochs from those that were brought in */
	int lock;
	/* The last two data files stay locked, for a reader who has just opened the older. */
	int data[2];
};

typedef VECTOR(char *) name_list;

void name_list_deinit(name_list *names);
/* Of the entries in @folder, but for . and .. */
void name_list_read(name_list *names, const char *folder);

/* Creates it if need be, and takes it. Call database_deinit also after an error. */
MUST_CHECK struct error *database_open(struct database *database, const char *path);
void database_deinit(struct database *database);
/* Whether someone has removed or replaced it. */
bool database_is_gone(const struct database *database);

/* Whether a daemon has ever had @path. */
bool database_exists(const char *path);
MUST_CHECK struct error *database_listen(const struct database *database, int *ret);
MUST_CHECK struct error *database_connect(const char *path, int *ret);

/* A free name, with its suffix, for an epoch that begins at @start. The caller frees it. */
char *database_name_epoch(const struct database *database, time_t start);
/* Replace the data of @epoch at one stroke. It is created if it is not there. */
MUST_CHECK struct error *database_write(struct database *database, const char *epoch,
					const struct buffer *data);
/* Those that a daemon made here, oldest first. */
void database_list_own(const struct database *database, name_list *epochs);
MUST_CHECK struct error *database_remove(const struct database *database, const char *epoch);
