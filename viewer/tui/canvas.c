#include "config.h"

#include "viewer/tui/canvas.h"

#include <curses.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "collector/base/alloc.h"
#include "collector/base/cleanup.h"
#include "viewer/listing/shorten.h"
#include "viewer/tui/busy.h"

struct canvas canvas_over_screen(void)
{
	return (struct canvas){ stdscr, 0, 0, LINES, COLS };
}

struct canvas canvas_of_screen(void)
{
	erase();
	return canvas_over_screen();
}

void canvas_show(void)
{
	busy_end();
	refresh();
}

struct canvas canvas_over_last_line(void)
{
	WINDOW *window = newwin(1, COLS, LINES - 1, 0);

	return (struct canvas){ window, 0, 0, window != NULL, COLS };
}

void canvas_show_over(struct canvas *line)
{
	if (!line->window)
		return;
	busy_end();
	wrefresh(line->window);
	delwin(TAKE(line->window));
	touchline(stdscr, LINES - 1, 1);
}

struct canvas canvas_create(int height, int width)
{
	WINDOW *pad = newpad(height, width);

	return (struct canvas){ pad, 0, 0, pad ? height : 0, pad ? width : 0 };
}

void canvas_write(struct canvas *canvas, FILE *out)
{
	AUTO_FREE wchar_t *line = xcalloc((size_t)canvas->width + 1, sizeof(*line));
	int blank_lines = 0;

	for (int y = 0; y < canvas->height; y++) {
		int length = mvwinnwstr(canvas->window, y, 0, line, canvas->width) == ERR
				     ? 0
				     : (int)wcslen(line);

		while (length && line[length - 1] == L' ')
			length--;
		line[length] = L'\0';
		for (; length && blank_lines; blank_lines--)
			fputc('\n', out);
		if (length)
			fprintf(out, "%ls\n", line);
		else
			blank_lines++;
	}
	if (canvas->window)
		delwin(TAKE(canvas->window));
}

static int clamp(int value, int most)
{
	return MAX(MIN(value, most), 0);
}

struct canvas canvas_part(const struct canvas *canvas, int y, int x, int height, int width)
{
	y = clamp(y, canvas->height);
	x = clamp(x, canvas->width);
	return (struct canvas){ canvas->window, canvas->y + y, canvas->x + x,
				clamp(height, canvas->height - y),
				clamp(width, canvas->width - x) };
}

struct canvas canvas_take_top(struct canvas *canvas, int height)
{
	const struct canvas top = canvas_part(canvas, 0, 0, height, canvas->width);

	canvas->y += top.height;
	canvas->height -= top.height;
	return top;
}

struct canvas canvas_take_bottom(struct canvas *canvas, int height)
{
	const struct canvas bottom =
		canvas_part(canvas, canvas->height - height, 0, height, canvas->width);

	canvas->height -= bottom.height;
	return bottom;
}

struct canvas canvas_take_right(struct canvas *canvas, int width)
{
	const struct canvas right =
		canvas_part(canvas, 0, canvas->width - width, canvas->height, width);

	canvas->width -= right.width;
	return right;
}

bool canvas_holds(const struct canvas *canvas, const struct input *input, int *ret_y, int *ret_x)
{
	*ret_y = input->y - canvas->y;
	*ret_x = input->x - canvas->x;
	return *ret_y >= 0 && *ret_y < canvas->height && *ret_x >= 0 && *ret_x < canvas->width;
}

/* Step over one UTF-8 character. What the terminal cannot show becomes a question mark. */
static wchar_t next_character(const char **text)
{
	wchar_t character = (unsigned char)**text;
	mbstate_t state = { 0 };
	size_t length = 1;

	while (((*text)[length] & 0xc0) == 0x80)
		length++;
	if (character >= 0x80 &&
	    (!*glyph("y", "") || mbrtowc(&character, *text, length, &state) != length))
		character = L'?';
	*text += length;
	return wcwidth(character) > 0 ? character : L'?';
}

static void use_paint(WINDOW *window, struct paint paint)
{
	const attr_t attributes = (paint.attributes & PAINT_BOLD ? A_BOLD : 0) |
				  (paint.attributes & PAINT_DIM ? A_DIM : 0) |
				  (paint.attributes & PAINT_REVERSE ? A_REVERSE : 0) |
				  (paint.attributes & PAINT_UNDERLINE ? A_UNDERLINE : 0);

	wattr_set(window, attributes, theme_pair(paint), NULL);
}

int canvas_put(const struct canvas *canvas, int y, int x, struct paint paint, const char *text)
{
	if (y < 0 || y >= canvas->height || x < 0)
		return x;
	use_paint(canvas->window, paint);
	while (*text && x < canvas->width) {
		wchar_t character = next_character(&text);

		if (x + wcwidth(character) > canvas->width - (*text != '\0')) {
			text = glyph("\u2026", ">");
			character = next_character(&text);
		}
		mvwaddnwstr(canvas->window, canvas->y + y, canvas->x + x, &character, 1);
		x += wcwidth(character);
	}
	return x;
}

int canvas_printf(const struct canvas *canvas, int y, int x, struct paint paint, const char *format,
		  ...)
{
	va_list args;

	va_start(args, format);
	AUTO_FREE char *text = xvasprintf(format, args);
	va_end(args);
	return canvas_put(canvas, y, x, paint, text);
}

int canvas_name(const struct canvas *canvas, int y, int x, struct paint paint, const char *name)
{
	AUTO_FREE char *shortened =
		name_shorten(name, (size_t)MAX(canvas->width - x, 0), glyph("\u2026", ".."));

	return canvas_put(canvas, y, x, paint, shortened);
}

void canvas_fill(const struct canvas *canvas, int y, int x, int width, struct paint paint,
		 const char *text)
{
	const wchar_t character = next_character(&text);

	if (y < 0 || y >= canvas->height)
		return;
	use_paint(canvas->window, paint);
	for (int at = MAX(x, 0); at < MIN(x + width, canvas->width); at++)
		mvwaddnwstr(canvas->window, canvas->y + y, canvas->x + at, &character, 1);
}

void canvas_clear(const struct canvas *canvas)
{
	for (int y = 0; y < canvas->height; y++)
		canvas_fill(canvas, y, 0, canvas->width, theme_style(STYLE_PLAIN), " ");
}

void canvas_bar(const struct canvas *canvas, int y, int x, int width, struct paint paint,
		double share)
{
	static const char *const parts[] = { " ",      "\u258f", "\u258e", "\u258d",
					     "\u258c", "\u258b", "\u258a", "\u2589" };
	const int eighths = (int)(MIN(MAX(share, 0), 1) * width * 8 + 0.5);

	canvas_fill(canvas, y, x, eighths / 8, paint, glyph("\u2588", "#"));
	if (eighths % 8)
		canvas_fill(canvas, y, x + eighths / 8, 1, paint,
			    glyph(parts[eighths % 8], eighths % 8 >= 4 ? "#" : " "));
}

void canvas_rule(const struct canvas *canvas, int y, const char *caption)
{
	canvas_fill(canvas, y, 0, canvas->width, theme_style(STYLE_FAINT), glyph("\u2500", "-"));
	if (caption)
		canvas_printf(canvas, y, 2, theme_style(STYLE_HEADING), " %s ", caption);
}

int canvas_measure(const char *text)
{
	int width = 0;

	while (*text)
		width += wcwidth(next_character(&text));
	return width;
}

const char *canvas_skip(const char *text, int skipped)
{
	while (*text && skipped > 0)
		skipped -= wcwidth(next_character(&text));
	return text;
}
