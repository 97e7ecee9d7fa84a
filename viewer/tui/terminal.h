/* Takes over the terminal, draws clipped text on it, and gives it back however the program ends. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum style {
	STYLE_PLAIN,
	STYLE_BAR,
	STYLE_ACTIVE_TAB,
	STYLE_HEADING,
	STYLE_SORT_HEADING,
	STYLE_SELECTED,
	STYLE_STRONG,
	STYLE_HOT,
	STYLE_ALERT,
	STYLE_KEY,
	STYLE_COUNT,
};

/* False, with nothing changed, if there is no terminal that can show a screen. */
bool terminal_open(void);
void terminal_close(void);

/* Sleeps until there is a key, or KEY_RESIZE. Returns ERR once the terminal has gone. */
int terminal_key(void);

/* Draw @text less its first @skip characters, marked if cut. Returns the column after it. */
int terminal_put(int y, int x, enum style style, const char *text, size_t skip);
/* Fill the line from @x on, with blanks or with a rule. */
void terminal_fill(int y, int x, enum style style, bool is_rule);
