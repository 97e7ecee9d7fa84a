/* The analyzer's way to a recording: it runs `dwell`, which alone knows how to record. */
#pragma once

#include <sys/types.h>

#include "viewer/reader/experiment.h"

/* A `dwell collect -P` that records for as long as we live. */
struct recording {
	pid_t pid;	  /* 0 if there is none */
	int lifeline;	  /* it ends when this closes */
	int messages;	  /* a file with all that it has said */
	char *experiment; /* NULL if it has opened none */
	int status;	  /* as from wait(), once it has finished */
};

/* @options are those of `dwell collect`. Its refusal is no error before recording_finish(). */
MUST_CHECK struct error *recording_start(const text_list *options, struct recording *ret);
/* Until it ends by itself, or Ctrl-C. */
void recording_await_end(const struct recording *recording);
/* End it, and pass on its messages. If it has failed, the error has no text. */
MUST_CHECK struct error *recording_finish(struct recording *recording);

/* As `dwell ctl`. @word may be NULL. */
MUST_CHECK struct error *recording_control(const char *experiment, const char *subcommand,
					   const char *word);
