/* The options of `dwell collect` that ask for exact counts. */
#pragma once

#include <stdbool.h>

#include "collector/base/error.h"
#include "collector/base/vector.h"

struct count_options {
	enum {
		COUNT_OFF,
		COUNT_ON,
		COUNT_STATIC,
	} mode;
	bool simulates_caches, simulates_branches;
	const char *directory;
	VECTOR(const char *) skipped;
	int rival; /* the first option given that cannot go with counting, or 0 */
};

MUST_CHECK struct error *count_options_set_mode(struct count_options *options, const char *value);
MUST_CHECK struct error *count_options_simulate(struct count_options *options, const char *value);
/* Whether the option of `dwell collect` means something for a run under valgrind. */
bool count_options_allow(int option, const char *value);
/* Take note of any short @option, or of a long one that sets what is recorded. */
void count_options_note(struct count_options *options, int option, const char *value);
/* If `rival` is set, the error is about that option. */
MUST_CHECK struct error *count_options_check(struct count_options *options);
