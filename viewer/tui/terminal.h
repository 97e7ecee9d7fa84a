/* Takes over the terminal, and gives it back however the program ends. */
#pragma once

#include <stdbool.h>

/* False, with nothing changed, if there is no terminal that can show a screen. */
bool terminal_open(void);
void terminal_close(void);

/* Lend it to another program, such as an editor, and take it back. */
void terminal_lend(void);
void terminal_take_back(void);
/* Send the whole screen at the next drawing. */
void terminal_forget_screen(void);
/*
 * The bytes that put @text on the last line without curses knowing; none if that cannot be done.
 * The caller frees them and, once they are sent, calls the second function.
 */
char *terminal_last_line(const char *text);
void terminal_forget_last_line(void);
