/* One experiment: the agent that records it, from the debugger's side. Every wait has an end. */
#pragma once

#include <sys/types.h>

#include "collector/control/control.h"

struct session {
	int channel;   /* -1 unless the experiment is open */
	pid_t pid;     /* the founder */
	int inferior;  /* GDB's number for where it was last seen */
	bool is_quiet; /* of what the agent says, only warnings are shown */
	enum collector_state state;
	char *experiment;	    /* NULL until it has opened */
	struct settings settings;   /* as the agent last told them */
	struct settings *shared;    /* for later experiments; a change in this one goes there too */
	struct buffer answer;	    /* the strings of the last PACKET_ANSWER */
	struct buffer parting_call; /* those of a PACKET_PARTING_CALL, until the host takes them */
};

struct progress {
	uint64_t time; /* in the experiment */
	uint64_t sampled_cpu;
};

struct session *session_create(pid_t pid, struct settings *shared);
void session_destroy(struct session *session);
DEFINE_AUTO(struct session, session_destroy)

/* @session may be NULL. */
static inline bool session_is_open(const struct session *session)
{
	return session && session->channel >= 0;
}

/* In all of these, what the agent says, asked or not, is added to @reply. */

/* Recording starts once the process has called exec @execs times. */
MUST_CHECK struct error *session_open(struct session *session, unsigned execs, struct reply *reply);

/* If the experiment turns out to have closed, or the agent to be lost, *@ret_done is false. */
MUST_CHECK struct error *session_command(struct session *session, size_t count,
					 const char *const *words, struct reply *reply,
					 bool *ret_done);

/* These do nothing unless an experiment is open. */
void session_take_notices(struct session *session, struct reply *reply);
void session_set_paused(struct session *session, bool paused, struct reply *reply);
/* Put the data on disk, also what `during` has held back. */
void session_flush(struct session *session, struct reply *reply);
bool session_ask_progress(struct session *session, struct progress *ret, struct reply *reply);
/* Bring `settings` up to date. @session may be NULL. */
void session_ask_settings(struct session *session, struct reply *reply);
void session_target_stopped(struct session *session, struct reply *reply);
void session_code_registered(struct session *session, struct reply *reply);
/* @text is that of a PACKET_SYSTEM_CALL. */
void session_system_call(struct session *session, const char *text, struct reply *reply);
/* Close the experiment if GDB holds none of its processes, other than @leaving (or 0). */
void session_check(struct session *session, pid_t leaving, struct reply *reply);
/* Whether @pid is the founder, or a descendant that is being recorded. */
bool session_records(struct session *session, pid_t pid, struct reply *reply);
/* Append what the launcher is to set: NAME=VALUE, each ending in NUL. */
void session_environment(struct session *session, struct buffer *out, struct reply *reply);
/* Replace @out by the strings of the call that the agent needs made in @pid, if it does. */
MUST_CHECK struct error *session_ask_call(struct session *session, pid_t pid, struct buffer *out,
					  struct reply *reply);
MUST_CHECK struct error *session_called(struct session *session, const char *result,
					struct reply *reply);
void session_close(struct session *session, struct reply *reply);
