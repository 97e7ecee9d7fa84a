/* Asks for a line of text at the foot of the screen. */
#pragma once

#include "viewer/tui/app.h"

enum {
	PROMPT_HISTORY_SIZE = 32
};

/* Earlier answers, the latest first. All zeroes is none. */
struct prompt_history {
	char *lines[PROMPT_HISTORY_SIZE];
};

/* All but the label may be NULL. */
struct question {
	const char *label, *initial;
	struct prompt_history *history;
	/* Called after every edit; returns a remark to show, or NULL. */
	const char *(*on_change)(struct app *app, const char *text);
	/* Add the whole lines that @text could become. */
	void (*complete)(struct app *app, const char *text, text_list *lines);
};

/* The answer, which the caller frees, or NULL if the user backs out. */
char *prompt_ask(struct app *app, const struct question *question);
