#include "config.h"

#include "viewer/tui/terminal.h"

#include <curses.h>
#include <locale.h>
#include <signal.h>
#include <string.h>
#include <term.h>
#include <termios.h>

#include "collector/base/alloc.h"
#include "collector/base/buffer.h"
#include "collector/base/file.h"
#include "collector/base/macros.h"
#include "viewer/tui/busy.h"
#include "viewer/tui/input.h"
#include "viewer/tui/theme.h"

#define MOUSE_OFF "\033[?1006;1000l"

static SCREEN *screen;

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
	size_t length = (size_t)snprintf(farewell, sizeof(farewell), "%s",
					 *capability("kmous") ? MOUSE_OFF : "");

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

static bool can_place_cursor(void)
{
	int status;

	if (setupterm(NULL, STDOUT_FILENO, &status) != OK)
		return false;
	const bool can = *capability("cup");
	del_curterm(cur_term);
	return can;
}

/* So that Ctrl-C can cancel long work, and reaches no debugger that shares the terminal. */
static void read_interrupts_as_keys(void)
{
	struct termios modes;

	if (tcgetattr(STDOUT_FILENO, &modes))
		return;
	modes.c_cc[VINTR] = _POSIX_VDISABLE;
	tcsetattr(STDOUT_FILENO, TCSANOW, &modes);
	def_prog_mode();
}

bool terminal_open(void)
{
	if (!isatty(STDIN_FILENO) || tcgetattr(STDOUT_FILENO, &saved_modes) || !can_place_cursor())
		return false;
	setlocale(LC_CTYPE, "");
	screen = newterm(NULL, stdout, stdin);
	if (!screen)
		return false;
	guard_terminal();
	theme_init();
	cbreak();
	noecho();
	nonl();
	input_init();
	curs_set(0);
	/* Scrolling a list then costs one line, not a screenful. */
	idlok(stdscr, true);
	typeahead(-1);
	read_interrupts_as_keys();
	return true;
}

void terminal_close(void)
{
	endwin();
	is_open = false;
	delscreen(TAKE(screen));
}

void terminal_lend(void)
{
	busy_end();
	endwin();
	is_open = false;
}

void terminal_take_back(void)
{
	is_open = true;
	terminal_forget_screen();
}

void terminal_forget_screen(void)
{
	clearok(curscr, true);
}

static void append_control(struct buffer *out, const char *control)
{
	buffer_append(out, control, strcspn(control, "$")); /* without a delay */
}

char *terminal_last_line(const char *text)
{
	struct buffer out = { 0 };

	if (!*capability("sc") || !*capability("rc") || !*capability("el") ||
	    strlen(text) >= (size_t)COLS)
		return xstrdup("");
	append_control(&out, capability("sc"));
	append_control(&out, tiparm(capability("cup"), LINES - 1, 0) ?: "");
	buffer_append_string(&out, text);
	append_control(&out, capability("el"));
	append_control(&out, capability("rc"));
	return buffer_take_string(&out);
}

void terminal_forget_last_line(void)
{
	wredrawln(stdscr, LINES - 1, 1);
}
