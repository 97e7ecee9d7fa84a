#include "config.h"

#include "viewer/tui/input.h"

#include <curses.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "collector/base/clock.h"
#include "collector/base/macros.h"
#include "viewer/tui/busy.h"

#define DOUBLE_CLICK_TIME (400 * NS_PER_MS)

enum {
	MAX_TYPED_AHEAD = 64,
	ESCAPE_DELAY_MS = 50,
};

static struct input typed_ahead[MAX_TYPED_AHEAD];
static size_t typed_count;
/* Reading from a window would show it first. A pad is never shown. */
static WINDOW *keyboard;

static const struct {
	int curses, ours;
} keys[] = {
	{ KEY_UP, INPUT_UP },
	{ KEY_DOWN, INPUT_DOWN },
	{ KEY_LEFT, INPUT_LEFT },
	{ KEY_RIGHT, INPUT_RIGHT },
	{ KEY_PPAGE, INPUT_PAGE_UP },
	{ KEY_NPAGE, INPUT_PAGE_DOWN },
	{ KEY_HOME, INPUT_HOME },
	{ KEY_END, INPUT_END },
	{ KEY_DC, INPUT_DELETE },
	{ KEY_BTAB, INPUT_BACK_TAB },
	{ KEY_F(1), INPUT_HELP },
	{ KEY_ENTER, INPUT_ENTER },
	{ '\n', INPUT_ENTER },
	{ KEY_BACKSPACE, INPUT_BACKSPACE },
	{ CONTROL('h'), INPUT_BACKSPACE },
};

/* Curses would hold back every click while it waits for a second one. */
static struct input read_mouse(void)
{
	static uint64_t clicked_at;
	static int clicked_y;
	MEVENT event;

	if (getmouse(&event) != OK)
		return (struct input){ .key = INPUT_REDRAW };

	struct input input = { INPUT_REDRAW, event.y, event.x };
	if (event.bstate & BUTTON4_PRESSED) {
		input.key = INPUT_WHEEL_UP;
	} else if (event.bstate & BUTTON5_PRESSED) {
		input.key = INPUT_WHEEL_DOWN;
	} else if (event.bstate & BUTTON1_PRESSED) {
		const bool is_second =
			event.y == clicked_y && clock_now() < clicked_at + DOUBLE_CLICK_TIME;

		input.key = is_second ? INPUT_DOUBLE_CLICK : INPUT_CLICK;
		clicked_at = is_second ? 0 : clock_now();
		clicked_y = event.y;
	}
	return input;
}

/* A read that failed was interrupted, or found nothing, or has nothing left to read from. */
static struct input explain_failure(void)
{
	struct pollfd terminal = { .fd = STDIN_FILENO };
	const bool is_gone = poll(&terminal, 1, 0) > 0 || !isatty(STDIN_FILENO);

	return (struct input){ .key = is_gone ? INPUT_GONE : INPUT_TIMEOUT };
}

static struct input read_terminal(int milliseconds)
{
	wtimeout(keyboard, milliseconds);

	const int key = wgetch(keyboard);
	if (key == ERR)
		return explain_failure();
	if (key == KEY_MOUSE)
		return read_mouse();
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (keys[i].curses == key)
			return (struct input){ .key = keys[i].ours };
	return (struct input){ .key = key > UINT8_MAX ? INPUT_REDRAW : key };
}

void input_init(void)
{
	keyboard = newpad(1, 1);
	keypad(keyboard, true);
	set_escdelay(ESCAPE_DELAY_MS);
	mousemask(BUTTON1_PRESSED | BUTTON1_RELEASED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
	mouseinterval(0);
}

struct input input_read(int milliseconds)
{
	const struct input first = typed_count ? typed_ahead[0] : read_terminal(milliseconds);

	if (typed_count)
		memmove(typed_ahead, typed_ahead + 1, --typed_count * sizeof(first));
	busy_begin();
	return first;
}

static bool read_ahead(void)
{
	if (typed_count == MAX_TYPED_AHEAD)
		return false;
	typed_ahead[typed_count] = read_terminal(0);
	return typed_ahead[typed_count].key != INPUT_TIMEOUT && ++typed_count;
}

bool input_is_waiting(void)
{
	return typed_count || read_ahead();
}

bool input_asks_to_cancel(void)
{
	while (read_ahead()) {
		const int key = typed_ahead[typed_count - 1].key;

		if (key == INPUT_ESCAPE || key == CONTROL('c') || key == INPUT_GONE) {
			typed_count = 0;
			return true;
		}
	}
	return false;
}

enum motion input_motion(int key)
{
	static const int motions[][3] = {
		[MOTION_UP] = { INPUT_UP, 'k', CONTROL('p') },
		[MOTION_DOWN] = { INPUT_DOWN, 'j', CONTROL('n') },
		[MOTION_LEFT] = { INPUT_LEFT, 'h' },
		[MOTION_RIGHT] = { INPUT_RIGHT, 'l' },
		[MOTION_PAGE_UP] = { INPUT_PAGE_UP, CONTROL('b') },
		[MOTION_PAGE_DOWN] = { INPUT_PAGE_DOWN, CONTROL('f') },
		[MOTION_HALF_PAGE_UP] = { CONTROL('u') },
		[MOTION_HALF_PAGE_DOWN] = { CONTROL('d') },
		[MOTION_FIRST] = { INPUT_HOME, 'g' },
		[MOTION_LAST] = { INPUT_END, 'G' },
	};

	for (enum motion motion = MOTION_UP; key && motion <= MOTION_LAST; motion++)
		for (size_t i = 0; i < ARRAY_SIZE(motions[0]); i++)
			if (motions[motion][i] == key)
				return motion;
	return MOTION_NONE;
}

long motion_rows(enum motion motion, long page, long all)
{
	const long rows[] = {
		[MOTION_UP] = -1,
		[MOTION_DOWN] = 1,
		[MOTION_PAGE_UP] = -page,
		[MOTION_PAGE_DOWN] = page,
		[MOTION_HALF_PAGE_UP] = -page / 2,
		[MOTION_HALF_PAGE_DOWN] = page / 2,
		[MOTION_FIRST] = -all,
		[MOTION_LAST] = all,
	};

	return rows[motion];
}
