#include "config.h"

#include "viewer/tui/terminal.h"

#include <curses.h>
#include <langinfo.h>
#include <locale.h>
#include <signal.h>
#include <string.h>
#include <term.h>
#include <termios.h>
#include <wchar.h>

#include "collector/base/file.h"
#include "collector/base/text.h"

enum {
	ESCAPE_DELAY_MS = 50,
	MAX_INTERRUPTED_READS = 64,
	NO_COLOUR = -1,
};

static const struct {
	attr_t attributes;
	short colour;
} styles[STYLE_COUNT] = {
	[STYLE_PLAIN] = { A_NORMAL, NO_COLOUR },       [STYLE_BAR] = { A_REVERSE, NO_COLOUR },
	[STYLE_ACTIVE_TAB] = { A_BOLD, NO_COLOUR },    [STYLE_HEADING] = { A_NORMAL, COLOR_CYAN },
	[STYLE_SORT_HEADING] = { A_BOLD, COLOR_CYAN }, [STYLE_SELECTED] = { A_REVERSE, COLOR_CYAN },
	[STYLE_STRONG] = { A_BOLD, NO_COLOUR },	       [STYLE_HOT] = { A_NORMAL, COLOR_RED },
	[STYLE_ALERT] = { A_BOLD, COLOR_RED },	       [STYLE_KEY] = { A_BOLD, COLOR_CYAN },
};

static SCREEN *screen;
static bool is_utf8, has_colour;

/* endwin() is not safe in a signal handler, so what it would do is prepared here. */
static struct termios saved_modes;
static char farewell[256];
static volatile sig_atomic_t is_open;

static void restore(void)
{
	if (is_open && write_all(STDOUT_FILENO, farewell, strlen(farewell)))
		tcsetattr(STDOUT_FILENO, TCSANOW, &saved_modes);
}

static void die_of(int number)
{
	restore();
	raise(number);
}

static const char *capability(const char *name)
{
	const char *value = tigetstr(name);

	return value && (intptr_t)value != -1 ? value : "";
}

static void prepare_farewell(void)
{
	static const char *const names[] = { "sgr0", "cnorm", "rmkx", "rmcup" };
	size_t length = 0;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const char *value = capability(names[i]);
		const size_t size = strcspn(value, "$"); /* without a delay */

		if (length + size < sizeof(farewell)) {
			memcpy(farewell + length, value, size);
			length += size;
		}
	}
}

static void guard_terminal(void)
{
	static const int fatal[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGABRT, SIGSEGV, SIGBUS,
				     SIGFPE, SIGILL, SIGPIPE, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU };
	const struct sigaction action = { .sa_handler = die_of, .sa_flags = SA_RESETHAND };
	struct sigaction before;

	prepare_farewell();
	is_open = true;
	atexit(restore);
	for (size_t i = 0; i < ARRAY_SIZE(fatal); i++)
		if (sigaction(fatal[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
			sigaction(fatal[i], &action, NULL);
}

static void set_up_colours(void)
{
	const char *no_colour = getenv("NO_COLOR");

	has_colour = !(no_colour && *no_colour) && has_colors() && start_color() == OK &&
		     use_default_colors() == OK;
	for (int style = 0; has_colour && style < STYLE_COUNT; style++)
		init_pair((short)(style + 1), styles[style].colour, NO_COLOUR);
}

static bool can_place_cursor(void)
{
	int status;

	if (setupterm(NULL, STDOUT_FILENO, &status) != OK)
		return false;
	const bool can = *capability("cup");
	del_curterm(cur_term);
	return can;
}

bool terminal_open(void)
{
	if (!isatty(STDIN_FILENO) || tcgetattr(STDOUT_FILENO, &saved_modes) || !can_place_cursor())
		return false;
	setlocale(LC_CTYPE, "");
	is_utf8 = text_equal(nl_langinfo(CODESET), "UTF-8");
	screen = newterm(NULL, stdout, stdin);
	if (!screen)
		return false;
	guard_terminal();
	set_up_colours();
	cbreak();
	noecho();
	nonl();
	keypad(stdscr, true);
	set_escdelay(ESCAPE_DELAY_MS);
	curs_set(0);
	return true;
}

void terminal_close(void)
{
	endwin();
	is_open = false;
	delscreen(TAKE(screen));
}

int terminal_key(void)
{
	int key = ERR;

	/* A signal fails one read. A terminal that has gone fails them all. */
	for (int tries = 0; key == ERR && tries < MAX_INTERRUPTED_READS; tries++)
		key = getch();
	return key;
}

static void use_style(enum style style)
{
	attr_set(styles[style].attributes, has_colour ? (short)(style + 1) : 0, NULL);
}

/* Step over one UTF-8 character. What the terminal cannot show becomes a question mark. */
static wchar_t next_character(const char **text)
{
	wchar_t character = (unsigned char)**text;
	mbstate_t state = { 0 };
	size_t length = 1;

	while (((*text)[length] & 0xc0) == 0x80)
		length++;
	if (character >= 0x80 && (!is_utf8 || mbrtowc(&character, *text, length, &state) != length))
		character = L'?';
	*text += length;
	return wcwidth(character) > 0 ? character : L'?';
}

int terminal_put(int y, int x, enum style style, const char *text, size_t skip)
{
	if (y < 0 || y >= LINES || x < 0)
		return x;
	use_style(style);
	for (; skip && *text; skip--)
		next_character(&text);
	while (*text && x < COLS) {
		wchar_t character = next_character(&text);

		if (x + wcwidth(character) > COLS - (*text != '\0')) {
			character = is_utf8 ? L'\u2026' : L'>';
			text = "";
		}
		mvaddnwstr(y, x, &character, 1);
		x += wcwidth(character);
	}
	return x;
}

void terminal_fill(int y, int x, enum style style, bool is_rule)
{
	const wchar_t character = !is_rule ? L' ' : is_utf8 ? L'\u2500' : L'-';

	use_style(style);
	for (; y >= 0 && y < LINES && x < COLS; x++)
		mvaddnwstr(y, x, &character, 1);
}
