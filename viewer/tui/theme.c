#include "config.h"

#include "viewer/tui/theme.h"

#include <curses.h>
#include <langinfo.h>
#include <stdlib.h>
#include <string.h>

#include "collector/base/macros.h"
#include "collector/base/text.h"

#define COLOUR(number) ((short)((number) + 1))

enum {
	SHADES = 4,
	BLACK_INK = 16,
};

static enum {
	NO_COLOURS,
	FEW_COLOURS,
	MANY_COLOURS,
} depth;
static bool is_utf8, is_light;

static const struct {
	short basic, on_dark, on_light;
	short shades[SHADES]; /* black text reads on each */
} hues[HUE_COUNT] = {
	[HUE_RED] = { COLOR_RED, 203, 160, { 224, 217, 210, 203 } },
	[HUE_ORANGE] = { COLOR_YELLOW, 208, 166, { 223, 216, 215, 208 } },
	[HUE_YELLOW] = { COLOR_YELLOW, 178, 136, { 230, 229, 222, 220 } },
	[HUE_GREEN] = { COLOR_GREEN, 71, 28, { 194, 151, 114, 77 } },
	[HUE_CYAN] = { COLOR_CYAN, 37, 30, { 195, 152, 116, 80 } },
	[HUE_BLUE] = { COLOR_BLUE, 69, 26, { 189, 153, 111, 75 } },
	[HUE_MAGENTA] = { COLOR_MAGENTA, 170, 127, { 225, 219, 177, 171 } },
	[HUE_GREY] = { COLOR_WHITE, 245, 242, { 253, 250, 247, 244 } },
};

/* COLORFGBG ends in the number of the background's colour. */
static bool has_light_background(void)
{
	const char *chosen = getenv("DWELL_BACKGROUND"), *hint = getenv("COLORFGBG") ?: "";

	if (chosen && *chosen)
		return text_equal(chosen, "light");
	return text_ends_with(hint, ";7") || text_ends_with(hint, ";15");
}

void theme_init(void)
{
	const char *no_colour = getenv("NO_COLOR");
	const bool has_colour = !(no_colour && *no_colour) && has_colors() && start_color() == OK &&
				use_default_colors() == OK && COLORS >= 8;

	depth = !has_colour ? NO_COLOURS : COLORS == 256 ? MANY_COLOURS : FEW_COLOURS;
	is_utf8 = text_equal(nl_langinfo(CODESET), "UTF-8");
	is_light = has_light_background();
}

bool theme_has_colour(void)
{
	return depth != NO_COLOURS;
}

const char *glyph(const char *utf8, const char *ascii)
{
	return is_utf8 ? utf8 : ascii;
}

static struct paint with(struct paint paint, unsigned attributes)
{
	paint.attributes |= attributes;
	return paint;
}

struct paint theme_ink(enum hue hue)
{
	if (depth == MANY_COLOURS)
		return (struct paint){ .foreground = COLOUR(is_light ? hues[hue].on_light
								     : hues[hue].on_dark) };
	if (hue == HUE_GREY)
		return (struct paint){ .attributes = PAINT_DIM };
	return (struct paint){ .foreground = depth ? COLOUR(hues[hue].basic) : 0 };
}

static struct paint band(short on_dark, short on_light)
{
	if (depth != MANY_COLOURS)
		return (struct paint){ .attributes = PAINT_REVERSE };
	return is_light ? (struct paint){ COLOUR(BLACK_INK), COLOUR(on_light), 0 }
			: (struct paint){ COLOUR(254), COLOUR(on_dark), 0 };
}

struct paint theme_style(enum style style)
{
	const struct paint plain = { 0 };

	switch (style) {
	case STYLE_FAINT:
		return theme_ink(HUE_GREY);
	case STYLE_STRONG:
		return with(plain, PAINT_BOLD);
	case STYLE_HEADING:
		return theme_ink(HUE_CYAN);
	case STYLE_SORT_HEADING:
	case STYLE_KEY:
		return with(theme_ink(HUE_CYAN), PAINT_BOLD);
	case STYLE_TAB:
		return band(236, 253);
	case STYLE_ACTIVE_TAB:
		return depth == MANY_COLOURS ? theme_block(HUE_CYAN, 1) : with(plain, PAINT_BOLD);
	case STYLE_SELECTED:
		return band(238, 189);
	case STYLE_SELECTED_BLOCK:
		return depth == MANY_COLOURS
			       ? (struct paint){ COLOUR(231), COLOUR(239), PAINT_BOLD }
			       : with(plain, PAINT_REVERSE | PAINT_BOLD);
	case STYLE_MATCH:
		return with(theme_ink(HUE_MAGENTA), PAINT_BOLD | PAINT_UNDERLINE);
	case STYLE_ALERT:
		return with(theme_ink(HUE_RED), PAINT_BOLD);
	default:
		return plain;
	}
}

struct paint theme_heat(double share)
{
	if (share >= 0.25)
		return with(theme_ink(HUE_RED), depth == MANY_COLOURS ? 0 : PAINT_BOLD);
	if (share >= 0.05)
		return theme_ink(HUE_ORANGE);
	if (share >= 0.005)
		return depth == MANY_COLOURS ? theme_ink(HUE_YELLOW) : theme_style(STYLE_PLAIN);
	return theme_style(share > 0 ? STYLE_PLAIN : STYLE_FAINT);
}

struct paint theme_block(enum hue hue, double strength)
{
	const int shade = MIN(MAX((int)(strength * SHADES), 0), SHADES - 1);

	if (depth == MANY_COLOURS)
		return (struct paint){ COLOUR(BLACK_INK), COLOUR(hues[hue].shades[shade]), 0 };
	if (depth == FEW_COLOURS)
		return (struct paint){ COLOUR(hue == HUE_BLUE ? COLOR_WHITE : COLOR_BLACK),
				       COLOUR(hues[hue].basic), 0 };
	return (struct paint){ .attributes = PAINT_REVERSE };
}

struct paint theme_selected(struct paint paint)
{
	struct paint selected = theme_style(STYLE_SELECTED);

	if (depth == MANY_COLOURS && paint.foreground && !paint.background &&
	    paint.foreground != theme_ink(HUE_GREY).foreground)
		selected.foreground = paint.foreground;
	return with(selected, paint.attributes & (PAINT_BOLD | PAINT_UNDERLINE));
}

short theme_pair(struct paint paint)
{
	const int pair = paint.foreground || paint.background
				 ? alloc_pair(paint.foreground - 1, paint.background - 1)
				 : 0;

	return (short)MAX(pair, 0);
}
