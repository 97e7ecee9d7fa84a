/* Colours and glyphs, for terminals of 256, 16 or no colours, with or without UTF-8. */
#pragma once

#include <stdbool.h>

enum paint_attribute {
	PAINT_BOLD = 1,
	PAINT_DIM = 2,
	PAINT_REVERSE = 4,
	PAINT_UNDERLINE = 8,
};

/* A colour is its number plus one, so all zeroes is the terminal's own text. */
struct paint {
	short foreground, background;
	unsigned attributes;
};

enum style {
	STYLE_PLAIN,
	STYLE_FAINT,
	STYLE_STRONG,
	STYLE_HEADING,
	STYLE_SORT_HEADING,
	STYLE_TAB,
	STYLE_ACTIVE_TAB,
	STYLE_SELECTED,
	STYLE_SELECTED_BLOCK, /* among those of theme_block() */
	STYLE_MATCH,
	STYLE_ALERT,
	STYLE_KEY,
	STYLE_COUNT,
};

enum hue {
	HUE_RED,
	HUE_ORANGE,
	HUE_YELLOW,
	HUE_GREEN,
	HUE_CYAN,
	HUE_BLUE,
	HUE_MAGENTA,
	HUE_GREY,
	HUE_COUNT,
};

/* Once curses has started. */
void theme_init(void);
/* Without colour, whatever a hue tells must be told by a glyph too. */
bool theme_has_colour(void);
const char *glyph(const char *utf8, const char *ascii);

struct paint theme_style(enum style style);
/* Text in a colour. */
struct paint theme_ink(enum hue hue);
/* Text that grows hotter as @share goes from 0 to 1. */
struct paint theme_heat(double share);
/* Readable text on a coloured block, which is pale at @strength 0 and deep at 1. */
struct paint theme_block(enum hue hue, double strength);
/* @paint as it looks in the selected row. */
struct paint theme_selected(struct paint paint);
/* The curses colour pair of @paint. */
short theme_pair(struct paint paint);
