/* A callgrind profile as an experiment. */
#pragma once

#include "collector/count/code.h"

struct conversion {
	const char *directory; /* exists, and has no data yet */
	const struct callgrind *profile;
	struct code_files *files;
	const char *mode; /* the value of COUNT_SETTING */
	bool is_outlived; /* by descendants */
	/* Each of the rest may be NULL. */
	const struct valgrind_log *log;
	const char *lineage, *executable;
	char *const *arguments;
	char *const *skipped; /* objects whose own counts are left out; ends in NULL */
	const int *status;    /* as from wait */
};

MUST_CHECK struct error *convert_callgrind(const struct conversion *conversion);
