#include "config.h"

#include "collector/cli/attach.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>

#include "collector/agent/summary.h"
#include "collector/base/clock.h"
#include "collector/base/text.h"

#define STATUS_PERIOD (200 * NS_PER_MS)
#define ERASE_REST_OF_LINE "\033[K"

enum {
	USUAL_COLUMNS = 80
};

static bool is_ignored(int number)
{
	struct sigaction action;

	return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

struct error *attachment_init(struct attachment *attachment, int message_fd)
{
	/* A tracer that is suspended holds up its target, so job control must not stop us. */
	static const int watched[] = { SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGTTIN, SIGTTOU };
	sigset_t signals;

	sigemptyset(&signals);
	for (size_t i = 0; i < ARRAY_SIZE(watched); i++)
		sigaddset(&signals, watched[i]);
	if (!is_ignored(SIGHUP)) /* as it is under nohup */
		sigaddset(&signals, SIGHUP);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	*attachment = (struct attachment){
		.signal_fd = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC),
		.message_fd = message_fd,
	};
	return attachment->signal_fd < 0 ? error_from_errno(errno, "cannot watch signals") : NULL;
}

void attachment_deinit(struct attachment *attachment)
{
	close_and_reset(&attachment->signal_fd);
}

const char *attachment_handle_signals(struct attachment *attachment, struct reply *notices)
{
	struct signalfd_siginfo info;

	while (read(attachment->signal_fd, &info, sizeof(info)) == sizeof(info)) {
		switch (info.ssi_signo) {
		case SIGINT:
		case SIGQUIT:
			return "the user interrupted the recording";
		case SIGTERM:
			return "the collector was told to terminate";
		case SIGHUP:
			return "the collector's terminal hung up";
		case SIGTSTP:
			reply_say(notices, "Not suspended, as that could hold up the target. "
					   "Ctrl-C ends the recording.");
			break;
		default:
			break;
		}
	}
	return NULL;
}

/* Not from the background, and never waiting for a terminal that Ctrl-S has stopped. */
static bool may_draw_on(int fd)
{
	const char *terminal = getenv("TERM");
	struct pollfd output = { .fd = fd, .events = POLLOUT };

	return terminal && !text_equal(terminal, "dumb") && tcgetpgrp(fd) == getpgrp() &&
	       poll(&output, 1, 0) > 0 && output.revents == POLLOUT;
}

void attachment_show_status(struct attachment *attachment, const struct collection *collection)
{
	const uint64_t now = clock_now();
	struct winsize size;

	if (now < attachment->next_status)
		return;
	attachment->next_status = now + STATUS_PERIOD;
	if (!may_draw_on(attachment->message_fd))
		return;
	if (ioctl(attachment->message_fd, TIOCGWINSZ, &size) || !size.ws_col)
		size.ws_col = USUAL_COLUMNS;

	/* Room is left for the ^C that the terminal echoes: a line that wraps cannot be erased. */
	const int width = MAX(size.ws_col - (int)sizeof("^C"), 0);
	AUTO_FREE char *progress = summary_progress(collection);
	AUTO_FREE char *line = xasprintf("%s; Ctrl-C ends", progress);
	dprintf(attachment->message_fd, "\r%.*s" ERASE_REST_OF_LINE, width,
		(int)strlen(line) <= width ? line : progress);
	attachment->shows_status = true;
}

void attachment_hide_status(struct attachment *attachment)
{
	if (attachment->shows_status)
		dprintf(attachment->message_fd, "\r" ERASE_REST_OF_LINE);
	attachment->shows_status = false;
	attachment->next_status = 0;
}
