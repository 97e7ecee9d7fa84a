/* Long work tells the user how far it is, and can be cancelled. Both are off until asked for. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Show progress on standard error, if that is a terminal, once a command has taken a while. */
void progress_begin(void);
/* Have @show called in place of that, or NULL again. */
void progress_divert(void (*show)(const char *what, size_t percent));
/* Returns false if the work has been cancelled. */
bool progress_step(const char *what, size_t done, size_t total);
/* The same for a loop whose rounds are too short to look at the clock in each. */
static inline bool progress_round(const char *what, size_t done, size_t total)
{
	return (done + 1) % 8192 || progress_step(what, done, total);
}

/* Take the line off the terminal, before anything else is printed. */
void progress_clear(void);

/* Safe in a signal handler. It lasts until the next progress_begin(). */
void progress_cancel(void);
bool progress_is_cancelled(void);
