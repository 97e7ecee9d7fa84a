/*
 * The call with which GDB loads the runtime into a stopped process, or has it follow the settings.
 * It takes three requests: the one that finds it wanted, "breakpoints" and "called". While no
 * thread is at a safe point it waits, and is considered again whenever the user resumes the
 * process.
 */
#pragma once

#include "collector/control/control.h"
#include "gdbext/request.h"

struct call {
	struct buffer strings; /* the agent's (enum call_string); empty unless we are at work */
	bool waits;
	bool is_parting;    /* it only removes hooks, and nobody asks how it went */
	unsigned tripwires; /* breakpoints of ours, at safe points ahead */
};

/* Take @strings for a parting call, if they are for @pid and nothing else is to be done. */
void call_adopt_parting(struct call *call, const struct buffer *strings, pid_t pid);
/* `strings` has just been asked for. It is emptied if there is nothing to do now. */
void call_consider(struct call *call, const struct request *request, struct buffer *script,
		   struct reply *reply);
/* Ask which breakpoints are enabled. */
void call_begin(struct buffer *script);
/* @breakpoints is `info breakpoints`. */
void call_proceed(struct call *call, const char *breakpoints, struct buffer *script);
