/* Runs a family of processes under Helgrind, and makes one experiment of their races. */
#pragma once

#include "collector/count/code.h"
#include "collector/count/run.h"

struct helgrind {
	char *directory;
	int watch; /* call helgrind_take when it is readable */
	VECTOR(pid_t)
	images; /* the process of each program that has started, in the order of time */
	uint64_t race_count;
	const char *caveat; /* why races may be missing, or NULL */
	bool is_outlived;   /* by descendants */
};

/* Makes a new folder in @parent. Deinit after an error too. */
MUST_CHECK struct error *helgrind_init(struct helgrind *helgrind, const char *parent);
void helgrind_deinit(struct helgrind *helgrind);
MUST_CHECK struct error *helgrind_start(const struct helgrind *helgrind, const char *valgrind,
					char *const *program, bool follows_exec, pid_t *ret);
void helgrind_take(struct helgrind *helgrind);
/* @experiment is a folder without data. @status is as from wait. */
MUST_CHECK struct error *helgrind_convert(struct helgrind *helgrind,
					  const struct run_description *run, int status,
					  struct code_files *files, const char *experiment);
/* Unless descendants still need the folder. */
void helgrind_remove_files(const struct helgrind *helgrind);
