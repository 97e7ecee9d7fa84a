/* The records that open and close an experiment that no agent writes. */
#pragma once

#include "collector/writer/writer.h"

/* Each pointer but `started_by` may be NULL. */
struct run_description {
	uint64_t pid;
	const char *executable, *lineage, *started_by;
	char *const *arguments;
	const char *command; /* in place of those: words between blanks */
	bool is_here;	     /* it has just run on this machine */
};

void run_describe(struct writer *writer, const struct run_description *description);
void run_add_setting(struct writer *writer, const char *name, const char *value);
/* @status is as from wait, or NULL. */
MUST_CHECK struct error *run_finish(struct writer *writer, const int *status);
