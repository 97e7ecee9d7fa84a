/* picture [light] < CAPTURE > PICTURE.svg: draws the output of `tmux capture-pane -e -N -p`. */
#include "config.h"

#include <locale.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>

enum {
	CELL_WIDTH = 9,
	CELL_HEIGHT = 18,
	BASELINE = 14,
	MARGIN = 8,
	MAX_ROWS = 100,
	MAX_COLUMNS = 300,
	FULL_BLOCK = 0x2588,
};

struct pen {
	int ink, paper;
	bool is_bold, is_dim, is_underlined, is_reversed;
};

static struct pen blank = { .ink = 0xd4d4d4, .paper = 0x1c1c1c };
static struct cell {
	wchar_t character;
	struct pen pen;
} cells[MAX_ROWS][MAX_COLUMNS];
static int rows, columns;

static int level(int step)
{
	return step ? 55 + 40 * step : 0;
}

static int colour(int number)
{
	static const int basic[] = { 0x000000, 0xcd3131, 0x0dbc79, 0xc7a500,
				     0x2472c8, 0xbc3fbc, 0x11a8cd, 0xe5e5e5 };
	const int cube = number - 16;

	if (number >= 232)
		return (8 + 10 * (number - 232)) * 0x010101;
	return cube < 0 ? basic[number % 8]
			: level(cube / 36) << 16 | level(cube / 6 % 6) << 8 | level(cube % 6);
}

static int read_number(wint_t *end)
{
	int number = 0;

	while ((*end = getwchar()) >= L'0' && *end <= L'9')
		number = number * 10 + (int)(*end - L'0');
	return number;
}

static void read_attributes(struct pen *pen)
{
	wint_t end = getwchar();

	while (end == L'[' || end == L';') {
		const int code = read_number(&end);
		int *side = code / 10 == 4 ? &pen->paper : &pen->ink;

		if (!code)
			*pen = blank;
		else if ((code == 38 || code == 48) && read_number(&end) == 5)
			*side = colour(read_number(&end));
		else if (code == 39 || code == 49)
			*side = code == 39 ? blank.ink : blank.paper;
		else if (code >= 30)
			*side = colour(code % 10);
		pen->is_bold |= code == 1;
		pen->is_dim |= code == 2;
		pen->is_underlined |= code == 4;
		pen->is_reversed |= code == 7;
	}
}

static void read_screen(void)
{
	struct pen pen = blank;
	int x = 0;

	for (wint_t got; (got = getwchar()) != WEOF && rows < MAX_ROWS;) {
		if (got == L'\033') {
			read_attributes(&pen);
		} else if (got == L'\n') {
			rows++;
			x = 0;
		} else if (x < MAX_COLUMNS - 1 && wcwidth((wchar_t)got) > 0) {
			cells[rows][x] = (struct cell){ (wchar_t)got, pen };
			if (pen.is_reversed) {
				cells[rows][x].pen.ink = pen.paper;
				cells[rows][x].pen.paper = pen.ink;
			}
			x += wcwidth((wchar_t)got);
			columns = x > columns ? x : columns;
		}
	}
}

static void rectangle(double x, double y, double width, double height, int fill)
{
	printf("<rect x='%g' y='%g' width='%g' height='%g' fill='#%06x'/>\n", x * CELL_WIDTH,
	       y * CELL_HEIGHT, width * CELL_WIDTH, height * CELL_HEIGHT, fill);
}

/* Fonts leave gaps between blocks, so those are drawn as shapes. */
static bool draw_block(const struct cell *cell, int y, int x, int count)
{
	const double eighths = (double)(cell->character - FULL_BLOCK) / 8;

	if (eighths <= -1 || eighths >= 1)
		return false;
	if (eighths <= 0)
		rectangle(x, y - eighths, count, 1 + eighths, cell->pen.ink);
	for (int i = 0; eighths > 0 && i < count; i++)
		rectangle(x + i, y, 1 - eighths, 1, cell->pen.ink);
	return true;
}

static bool is_plain(wchar_t character)
{
	return character > L' ' && character < 0x7f;
}

static bool continues(const struct cell *first, const struct cell *next)
{
	const struct pen *a = &first->pen, *b = &next->pen;

	return (next->character == first->character ||
		(is_plain(first->character) && is_plain(next->character))) &&
	       a->ink == b->ink && a->paper == b->paper && a->is_bold == b->is_bold &&
	       a->is_dim == b->is_dim && a->is_underlined == b->is_underlined;
}

static void draw_run(const struct cell *first, int y, int x, int count)
{
	const struct pen *pen = &first->pen;

	if (pen->paper != blank.paper)
		rectangle(x, y, count, 1, pen->paper);
	if (first->character == L' ' || draw_block(first, y, x, count))
		return;
	printf("<text x='%d' y='%d' fill='#%06x'%s%s%s>", x * CELL_WIDTH,
	       y * CELL_HEIGHT + BASELINE, pen->ink, pen->is_bold ? " font-weight='bold'" : "",
	       pen->is_dim ? " opacity='.6'" : "",
	       pen->is_underlined ? " text-decoration='underline'" : "");
	for (int i = 0; i < count; i++)
		printf(wcschr(L"<>&", first[i].character) ? "&#%u;" : "%lc",
		       (wint_t)first[i].character);
	puts("</text>");
}

int main(int argc, char **argv)
{
	if (!setlocale(LC_CTYPE, "C.UTF-8"))
		return EXIT_FAILURE;
	if (argc > 1 && *argv[1] == 'l')
		blank = (struct pen){ .ink = 0x1c1c1c, .paper = 0xffffff };
	read_screen();
	printf("<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-size='14.95' "
	       "font-family='DejaVu Sans Mono,Menlo,monospace' shape-rendering='crispEdges'>\n"
	       "<rect width='100%%' height='100%%' fill='#%06x'/><g transform='translate(%d,%d)'>\n",
	       columns * CELL_WIDTH + 2 * MARGIN, rows * CELL_HEIGHT + 2 * MARGIN, blank.paper,
	       MARGIN, MARGIN);
	for (int y = 0; y < rows; y++) {
		for (int x = 0, end; x < columns; x = end) {
			for (end = x + 1; end < columns && continues(&cells[y][x], &cells[y][end]);)
				end++;
			if (cells[y][x].character)
				draw_run(&cells[y][x], y, x, end - x);
		}
	}
	puts("</g></svg>");
	return EXIT_SUCCESS;
}
