/* What `dwell collect -P` needs around the agent: a way to be told to stop, and a status line. */
#pragma once

#include "collector/agent/agent.h"

struct attachment {
	int signal_fd;
	int message_fd;
	bool shows_status; /* the line is on the screen now */
	uint64_t next_status;
};

/* Call it before anything holds the target: from then on, no signal but SIGKILL cuts us short. */
MUST_CHECK struct error *attachment_init(struct attachment *attachment, int message_fd);
void attachment_deinit(struct attachment *attachment);

/* When `signal_fd` is readable. Returns why the recording should end, or NULL. */
const char *attachment_handle_signals(struct attachment *attachment, struct reply *notices);

/* Both do nothing unless messages go to a terminal. Hide the line before writing there. */
void attachment_show_status(struct attachment *attachment, const struct collection *collection);
void attachment_hide_status(struct attachment *attachment);
