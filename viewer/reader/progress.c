#include "config.h"

#include "viewer/reader/progress.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "collector/base/clock.h"
#include "collector/base/text.h"

#define FIRST_DELAY_NS (500 * NS_PER_MS)
#define REDRAW_NS (100 * NS_PER_MS)

static volatile sig_atomic_t is_cancelled;
static uint64_t next_draw; /* 0 for never */
static bool is_drawn;
static void (*diverted)(const char *what, size_t percent);

void progress_divert(void (*show)(const char *what, size_t percent))
{
	progress_clear();
	diverted = show;
}

void progress_begin(void)
{
	const bool is_watched = tcgetpgrp(STDERR_FILENO) == getpgrp() &&
				!text_equal(getenv("TERM") ?: "dumb", "dumb");

	is_cancelled = false;
	next_draw = diverted	 ? clock_now() + REDRAW_NS
		    : is_watched ? clock_now() + FIRST_DELAY_NS
				 : 0;
}

bool progress_step(const char *what, size_t done, size_t total)
{
	if (next_draw && total && clock_now() >= next_draw) {
		if (diverted)
			diverted(what, 100 * done / total);
		else
			fprintf(stderr, "\r%s: %zu%%\033[K", what, 100 * done / total);
		next_draw = clock_now() + REDRAW_NS;
		is_drawn = !diverted;
	}
	return !is_cancelled;
}

void progress_clear(void)
{
	if (is_drawn)
		fputs("\r\033[K", stderr);
	is_drawn = false;
}

void progress_cancel(void)
{
	is_cancelled = true;
}

bool progress_is_cancelled(void)
{
	return is_cancelled;
}
