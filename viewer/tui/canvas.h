/* A rectangle to draw in. Whatever falls outside is dropped, so any size of terminal is safe. */
#pragma once

#include <stdio.h>

#include "collector/base/macros.h"
#include "viewer/tui/input.h"
#include "viewer/tui/theme.h"

struct canvas {
	void *window;
	int y, x; /* in the window */
	int height, width;
};

/* The whole screen, cleared. canvas_show() then sends what has changed. */
struct canvas canvas_of_screen(void);
void canvas_show(void);
/* The same, with what is on it. */
struct canvas canvas_over_screen(void);
/* A line that is shown by itself, over a screen that may be half drawn, until the next screen. */
struct canvas canvas_over_last_line(void);
void canvas_show_over(struct canvas *line);
/* One that is on no screen, to be written as text and destroyed by canvas_write(). */
struct canvas canvas_create(int height, int width);
void canvas_write(struct canvas *canvas, FILE *out);

struct canvas canvas_part(const struct canvas *canvas, int y, int x, int height, int width);
/* Take lines off the top or the bottom of @canvas, or columns off its right, and return them. */
struct canvas canvas_take_top(struct canvas *canvas, int height);
struct canvas canvas_take_bottom(struct canvas *canvas, int height);
struct canvas canvas_take_right(struct canvas *canvas, int width);
/* Whether the mouse is inside, and where. */
bool canvas_holds(const struct canvas *canvas, const struct input *input, int *ret_y, int *ret_x);

/* These return the column after the text. It is marked if cut, and shows no control character. */
int canvas_put(const struct canvas *canvas, int y, int x, struct paint paint, const char *text);
PRINTF_LIKE(5, 6)
int canvas_printf(const struct canvas *canvas, int y, int x, struct paint paint, const char *format,
		  ...);
/* A function's name, shortened to what is left of the line. */
int canvas_name(const struct canvas *canvas, int y, int x, struct paint paint, const char *name);

/* @width times the one character in @text. */
void canvas_fill(const struct canvas *canvas, int y, int x, int width, struct paint paint,
		 const char *text);
void canvas_clear(const struct canvas *canvas);
/* A bar over @share of @width, to an eighth of a column where there is UTF-8. */
void canvas_bar(const struct canvas *canvas, int y, int x, int width, struct paint paint,
		double share);
/* A line across, with a @caption unless that is NULL. */
void canvas_rule(const struct canvas *canvas, int y, const char *caption);

/* The columns that @text takes, and what is left of it after the first @skipped ones. */
int canvas_measure(const char *text);
const char *canvas_skip(const char *text, int skipped);
