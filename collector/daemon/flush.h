/* All that a flush does on disk: the epoch's data, copies of its programs, and retention. */
#pragma once

#include "collector/daemon/database.h"
#include "collector/sources/kernel/journal.h"

struct database_usage {
	uint64_t bytes;
	size_t epochs; /* of its own */
};

struct flush {
	struct database *database;
	const char *epoch;
	uint64_t max_size;
	struct buffer data;
	object_list objects; /* to archive */
	uint64_t archived;   /* bytes that the epoch has links to, before and after */
	/* The results. */
	struct error *failure; /* the data was not written */
	struct error *mishap;  /* the first of anything else */
	struct database_usage usage;
};

/* It touches nothing but @flush, its database and its objects, and so may have its own thread. */
void flush_run(struct flush *flush);
void flush_deinit(struct flush *flush);
