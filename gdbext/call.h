/*
 * The call with which GDB loads the runtime into a stopped process, for the signal engine. It takes
 * three requests: the one that opened the experiment, "breakpoints" and "called".
 */
#pragma once

#include "collector/base/buffer.h"

/* Ask which breakpoints are enabled. */
void call_begin(struct buffer *script);
/* @answer holds the agent's strings (enum call_string); @breakpoints is `info breakpoints`. */
void call_make(const struct buffer *answer, const char *breakpoints, struct buffer *script);
