#include "config.h"

#include "viewer/tui/busy.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>

#include "collector/base/clock.h"
#include "collector/base/file.h"
#include "viewer/reader/progress.h"
#include "viewer/tui/chrome.h"
#include "viewer/tui/terminal.h"

#define PATIENCE (11 * NS_PER_MS) /* leaves time to answer within a frame at 60 Hz */

enum {
	BAR_WIDTH = 20
};

static struct {
	pthread_t thread;
	bool has_thread;

	pthread_mutex_t lock; /* of the rest */
	pthread_cond_t changed;
	uint64_t due; /* 0 while the terminal is not the thread's to write on */
	char *notice;
	bool is_unasked, is_shown, is_ending;
} busy = { .lock = PTHREAD_MUTEX_INITIALIZER };

static bool has_unread_key(void)
{
	return poll(&(struct pollfd){ STDIN_FILENO, POLLIN, 0 }, 1, 0) > 0;
}

/* Curses is not for two threads, so this one only writes what was prepared for it. */
static void *watch(void *context UNUSED)
{
	pthread_mutex_lock(&busy.lock);
	while (!busy.is_ending) {
		const struct timespec due = { (time_t)(busy.due / NS_PER_SECOND),
					      (long)(busy.due % NS_PER_SECOND) };

		if (!busy.due) {
			pthread_cond_wait(&busy.changed, &busy.lock);
		} else if (clock_now() < busy.due) {
			pthread_cond_timedwait(&busy.changed, &busy.lock, &due);
		} else if (busy.is_unasked && !has_unread_key()) {
			busy.due = clock_now() + PATIENCE;
		} else {
			busy.is_shown = write_all(STDOUT_FILENO, busy.notice, strlen(busy.notice));
			busy.due = 0;
		}
	}
	pthread_mutex_unlock(&busy.lock);
	return NULL;
}

static void draw_progress(const char *what, size_t percent)
{
	struct canvas line = canvas_over_last_line();
	const int x =
		canvas_printf(&line, 0, 1, theme_style(STYLE_STRONG), "%s: %3zu%% ", what, percent);

	canvas_bar(&line, 0, x, BAR_WIDTH, theme_style(STYLE_HEADING), (double)percent / 100);
	chrome_draw_hints(&line, x + BAR_WIDTH + 2,
			  (const struct key_help[]){ { "Esc", "", "cancel" }, { 0 } });
	canvas_show_over(&line);
}

static void show_progress(const char *what, size_t percent)
{
	/* The first key, even Esc, was meant for the page. */
	if (busy.is_unasked && !input_is_waiting())
		return;
	if (input_asks_to_cancel())
		progress_cancel();
	else
		draw_progress(what, percent);
}

/* Signals stay with the main thread. If no other can be had, the progress is all there is. */
void busy_init(void)
{
	pthread_condattr_t attributes;
	sigset_t all, before;

	pthread_condattr_init(&attributes);
	pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
	pthread_cond_init(&busy.changed, &attributes);
	pthread_condattr_destroy(&attributes);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	busy.has_thread = pthread_create(&busy.thread, NULL, watch, NULL) == 0;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	progress_divert(show_progress);
}

void busy_deinit(void)
{
	progress_divert(NULL);
	pthread_mutex_lock(&busy.lock);
	busy.is_ending = true;
	pthread_cond_signal(&busy.changed);
	pthread_mutex_unlock(&busy.lock);
	if (busy.has_thread)
		pthread_join(busy.thread, NULL);
	pthread_cond_destroy(&busy.changed);
	free(TAKE(busy.notice));
}

static void begin(bool is_unasked)
{
	progress_begin();
	pthread_mutex_lock(&busy.lock);
	free(busy.notice);
	busy.notice = terminal_last_line(is_unasked ? " Reading the recording..." : " Working...");
	busy.is_unasked = is_unasked;
	busy.due = clock_now() + PATIENCE;
	pthread_mutex_unlock(&busy.lock);
	pthread_cond_signal(&busy.changed);
}

void busy_begin(void)
{
	begin(false);
}

void busy_begin_unasked(void)
{
	begin(true);
}

void busy_end(void)
{
	pthread_mutex_lock(&busy.lock);
	busy.due = 0;
	if (busy.is_shown)
		terminal_forget_last_line();
	busy.is_shown = false;
	pthread_mutex_unlock(&busy.lock);
}
