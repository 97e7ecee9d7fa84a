/* Gathers what callgrind writes for a family of processes, and makes an experiment of each program.
 */
#pragma once

#include "collector/control/control.h"
#include "collector/count/convert.h"

#define DUMP_STEM "callgrind.out"

struct dumps {
	char *directory;
	int watch;	       /* call dumps_take when it is readable */
	VECTOR(pid_t) writers; /* of each dump, in the order of time */
	bool has_lost;
};

/* Makes a new folder in @parent. Deinit after an error too. */
MUST_CHECK struct error *dumps_init(struct dumps *dumps, const char *parent);
void dumps_deinit(struct dumps *dumps);
void dumps_take(struct dumps *dumps);
void dumps_remove(const struct dumps *dumps);

/* @founder tells of the first program of the process @pid, all but its profile and log. */
MUST_CHECK struct error *dumps_convert(const struct dumps *dumps, pid_t pid,
				       const struct conversion *founder, bool has_descendants,
				       struct reply *notices);
