/* Keys and the mouse. */
#pragma once

#include <stdbool.h>

#define CONTROL(letter) ((letter)&0x1f)

/* Any other key is its byte. */
enum key {
	INPUT_TAB = '\t',
	INPUT_ENTER = '\r',
	INPUT_ESCAPE = 0x1b,
	INPUT_BACKSPACE = 0x7f,
	INPUT_UP = 0x100,
	INPUT_DOWN,
	INPUT_LEFT,
	INPUT_RIGHT,
	INPUT_PAGE_UP,
	INPUT_PAGE_DOWN,
	INPUT_HOME,
	INPUT_END,
	INPUT_DELETE,
	INPUT_BACK_TAB,
	INPUT_HELP,
	INPUT_CLICK,
	INPUT_DOUBLE_CLICK,
	INPUT_WHEEL_UP,
	INPUT_WHEEL_DOWN,
	INPUT_REDRAW, /* the size has changed, or the key means nothing */
	INPUT_TIMEOUT,
	INPUT_GONE, /* the terminal has; every later input says so too */
};

struct input {
	int key;
	int y, x; /* of the mouse, on the screen */
};

enum motion {
	MOTION_NONE,
	MOTION_UP,
	MOTION_DOWN,
	MOTION_LEFT,
	MOTION_RIGHT,
	MOTION_PAGE_UP,
	MOTION_PAGE_DOWN,
	MOTION_HALF_PAGE_UP,
	MOTION_HALF_PAGE_DOWN,
	MOTION_FIRST,
	MOTION_LAST,
};

enum {
	WAIT_FOREVER = -1
};

/* Once curses has started. */
void input_init(void);
struct input input_read(int milliseconds);
/* Whether another input is there already, so that drawing can wait. */
bool input_is_waiting(void);
/* Whether Esc or Ctrl-C has been pressed. Other keys are kept for input_read(). */
bool input_asks_to_cancel(void);
/* Arrows, vi's keys and Emacs's as one. */
enum motion input_motion(int key);
/* The rows that @motion goes down, or up if negative, among @all of which a @page are shown. */
long motion_rows(enum motion motion, long page, long all);

static inline bool is_mouse(int key)
{
	return key >= INPUT_CLICK && key <= INPUT_WHEEL_DOWN;
}
