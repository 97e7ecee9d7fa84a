/*
 * Runs the analyzer on a terminal of 80x24 and types at it.
 *
 *   typist random SEED COUNT COMMAND...   keys, clicks and resizes; exits as the command did
 *   typist timed KEYS COMMAND...          prints what the first screen, each key and idling cost
 */
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/targets/spin.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum {
	PATIENCE_MS = 60000,
	QUIET_MS = 150,
	IDLE_MS = 2000,
};

static int terminal;
static pid_t viewer;
static char output[1 << 16];

static double now_ms(void)
{
	return (double)read_ns(CLOCK_MONOTONIC) / 1e6;
}

/* The size of what came within @milliseconds, or -1 once the viewer has gone. */
static long receive(int milliseconds)
{
	if (poll(&(struct pollfd){ terminal, POLLIN, 0 }, 1, milliseconds) <= 0)
		return 0;

	const long size = read(terminal, output, sizeof(output) - 1);
	output[size > 0 ? size : 0] = '\0';
	return size > 0 ? size : -1;
}

static void type(const char *keys)
{
	while (poll(&(struct pollfd){ terminal, POLLOUT, 0 }, 1, 0) == 0 && receive(1) >= 0)
		continue;
	if (write(terminal, keys, strlen(keys)) < 0)
		perror("typist");
}

/* The first tab has a number. */
static void await_screen(void)
{
	while (!strstr(output, " 1 "))
		if (receive(PATIENCE_MS) <= 0)
			exit(EXIT_FAILURE);
}

static int finish(void)
{
	int status;

	/* Out of whatever menu or prompt is open. */
	while (receive(QUIET_MS) >= 0)
		type("\003");
	waitpid(viewer, &status, 0);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static void type_at_random(unsigned short *seed)
{
	static const char *const special[] = {
		"\r",	  "\r",	    "\r",     "\r",	"\t",	   "\t",       "\t",
		"\033[Z", "\177",   "\033OA", "\033OB", "\033OB",  "\033OB",   "\033OC",
		"\033OC", "\033OD", "\033OH", "\033OF", "\033[5~", "\033[6~",  "vG\r",
		"vk\r",	  "vj\r",   "vjj\r",  "vjjj\r", "\025",	   "\xc3\xa9",
	};
	static const unsigned short sizes[][2] = { { 24, 80 }, { 50, 200 }, { 24, 80 }, { 1, 1 },
						   { 3, 2 },   { 9, 30 },   { 60, 11 } };
	const long choice = nrand48(seed) % 100, pick = nrand48(seed);
	char keys[64] = { (char)(' ' + pick % ('~' - ' ' + 1)) };

	if (choice < 2) {
		const unsigned short *size = sizes[(size_t)pick % COUNT_OF(sizes)];

		ioctl(terminal, TIOCSWINSZ,
		      &(struct winsize){ .ws_row = size[0], .ws_col = size[1] });
	} else if (choice < 10) {
		const long button = (long[]){ 0, 0, 64, 65 }[pick % 4];
		const long x = 1 + nrand48(seed) % 80, y = 1 + nrand48(seed) % 24;

		snprintf(keys, sizeof(keys), "\033[<%ld;%ld;%ldM\033[<0;%ld;%ldm", button, x, y, x,
			 y);
	}
	if (*keys != 'q')
		type(choice < 55 ? keys : special[(size_t)pick % COUNT_OF(special)]);
}

static int run_random(const char *seed_text, const char *count)
{
	unsigned short seed[3] = { (unsigned short)strtol(seed_text, NULL, 10) };

	await_screen();
	for (long left = strtol(count, NULL, 10); left; left--) {
		type_at_random(seed);
		if (receive(1) < 0)
			break;
	}
	/* Ctrl-C would overtake the keys that are still waiting. */
	while (receive(2 * QUIET_MS) > 0)
		continue;
	return finish();
}

/* Until the screen and the viewer's @clock have stood still. Returns when the first last changed.
 */
static double settle(clockid_t clock, int quiet, long *bytes)
{
	double last = now_ms();
	uint64_t used;

	*bytes = 0;
	do {
		used = read_ns(clock);
		for (long size; (size = receive(quiet)) > 0; last = now_ms())
			*bytes += size;
	} while (quiet == QUIET_MS && read_ns(clock) - used > 1000000);
	return last;
}

static int run_timed(const char *keys, double start)
{
	clockid_t clock;
	long bytes;

	await_screen();
	if (clock_getcpuclockid(viewer, &clock))
		return EXIT_FAILURE;
	printf("first %.1f\n", settle(clock, QUIET_MS, &bytes) - start);
	for (; *keys; keys++) {
		start = now_ms();
		type((const char[]){ *keys, '\0' });
		poll(&(struct pollfd){ terminal, POLLIN, 0 }, 1, 3 * QUIET_MS);

		const double answer = now_ms() - start;
		const double time = settle(clock, QUIET_MS, &bytes) - start;
		if (bytes)
			printf("key %d %.2f %ld %.2f\n", *keys, time, bytes, answer);
	}

	const uint64_t used = read_ns(clock);
	settle(clock, IDLE_MS, &bytes);
	printf("idle %.3f %ld\n", (double)(read_ns(clock) - used) / 1e6, bytes);
	return finish();
}

int main(int argc, char **argv)
{
	const bool is_random = argc > 1 && strcmp(argv[1], "random") == 0;
	const int command = is_random ? 4 : 3, errors = dup(STDERR_FILENO);
	const double start = now_ms();

	if (argc <= command)
		return 2;
	viewer = forkpty(&terminal, NULL, NULL, &(struct winsize){ .ws_row = 24, .ws_col = 80 });
	if (viewer < 0)
		return EXIT_FAILURE;
	if (!viewer) {
		/* The last Ctrl-C may come after the analyzer has given the terminal back. */
		signal(SIGINT, SIG_IGN);
		dup2(errors, STDERR_FILENO);
		execvp(argv[command], argv + command);
		_exit(127);
	}
	return is_random ? run_random(argv[2], argv[3]) : run_timed(argv[2], start);
}
