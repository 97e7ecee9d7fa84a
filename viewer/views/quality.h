/* How far the numbers can be trusted, in the few words that go with every report. */
#pragma once

#include "viewer/views/model.h"

/* All are safe on a terminal. */
struct quality {
	char *source;		  /* "test.1.er: perf engine, 1 ms interval" */
	char *accuracy;		  /* "4000 samples, 0 lost, ..." */
	char *alert;		  /* "still recording", or "" if all is well */
	char *condition, *filter; /* the two parts of that, without "still recording" */
};

struct quality quality_of(const struct session *session);
void quality_deinit(struct quality *quality);

#define WAITING_METRIC "total"

/* A sentence if the columns show only CPU time of a program that mostly waited, else NULL. */
char *quality_waiting_note(const struct model *model);
