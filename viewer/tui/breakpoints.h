/* The breakpoints that the user marks, for GDB to set when `collector view` returns. */
#pragma once

#include "viewer/tui/app.h"

/* At a function, whose `line` is 0, or at a line, whose `symbol` is empty. */
struct breakpoint {
	char *title, *symbol;
	char *file; /* empty for a function that its symbol tells from all others */
	uint32_t line;
};

void breakpoints_deinit(struct app *app);
/* Mark the selection, or unmark it. */
void breakpoints_switch(struct app *app, int key);

bool breakpoints_has_row(const struct app *app, const struct row *row);
bool breakpoints_has_line(const struct app *app, const char *file, uint32_t line);
/* The sign of a marked row, one column wide. */
void breakpoints_draw_mark(const struct canvas *canvas, int y, int x);
/* The line that names them all. */
void breakpoints_draw(const struct app *app, const struct canvas *line);
/* NULL outside GDB. */
const struct key_help *breakpoints_hints(const struct app *app);
