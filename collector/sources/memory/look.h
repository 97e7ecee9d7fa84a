/* One look at a process's segments and pages. It uses nothing else, and so may run in a thread. */
#pragma once

#include <pthread.h>

#include "collector/sources/memory/page_runs.h"

/* These stay with the program that ran when they were opened, and read as empty after it. */
struct look_files {
	int smaps, pagemap, clear_refs;
};

struct look {
	/* Set by the caller. */
	struct look_files files; /* borrowed */
	uint64_t point;
	unsigned flags; /* enum segment_flag */
	bool clears;	/* the referenced and soft-dirty bits, afterwards */

	uint64_t time, cost;
	bool has_cleared;
	VECTOR(struct segment_pages) segments; /* none if the program has gone */
	pthread_t thread;
};

/* False, with errno set, if smaps cannot be read. */
bool look_files_open(struct look_files *files, pid_t pid, pid_t tid);
void look_files_close(struct look_files *files);

void look_take(struct look *look);
/* The same in a thread. False if there is none to be had. */
bool look_begin(struct look *look);
bool look_is_done(struct look *look, bool waits);
void look_destroy(struct look *look);

/* Whether the process seems to use its own referenced or soft-dirty bits. */
bool look_finds_bits_in_use(pid_t pid);
