/* Sentences that may take more than a line, such as a table's notes. */
#pragma once

#include "viewer/tui/canvas.h"
#include "viewer/views/table.h"

/* Break @text between words, and mark it if @canvas is too low. Returns the lines it needs. */
int notes_wrap(const struct canvas *canvas, struct paint paint, const char *text);
/* Take up to a quarter off the bottom of @canvas for the notes. */
void notes_draw(const struct table *table, struct canvas *canvas);
