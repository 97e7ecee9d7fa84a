/* One experiment: the agent that records it, from the debugger's side. Every wait has an end. */
#pragma once

#include <sys/types.h>

#include "collector/control/control.h"

struct session {
	int channel; /* -1 unless an experiment is open */
	pid_t pid;
	enum collector_state state;
	char *experiment; /* the open or the last one, or NULL */
};

static inline bool session_is_open(const struct session *session)
{
	return session->channel >= 0;
}

/* In all of these, what the agent says, asked or not, is added to @reply. */

/* With @at_exec, recording starts when @pid next executes a program. */
MUST_CHECK struct error *session_open(struct session *session, pid_t pid, bool at_exec,
				      const struct settings *settings, struct reply *reply);

/* If the experiment turns out to have closed, or the agent to be lost, *@ret_done is false. */
MUST_CHECK struct error *session_command(struct session *session, size_t count,
					 const char *const *words, struct reply *reply,
					 bool *ret_done);

/* These do nothing unless an experiment is open. */
void session_take_notices(struct session *session, struct reply *reply);
void session_target_stopped(struct session *session, struct reply *reply);
/* Close the experiment if its process has ended or been let go. */
void session_check_target(struct session *session, struct reply *reply);
void session_close(struct session *session, struct reply *reply);
