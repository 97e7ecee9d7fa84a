#include "config.h"

#include "gdbext/session.h"

#include <sys/socket.h>

#include "collector/base/text.h"
#include "collector/control/channel.h"
#include "gdbext/process.h"

enum {
	ANSWER_TIMEOUT_MS = 15000,
	CLOSE_TIMEOUT_MS = 60000, /* closing copies load objects */
};

/* An agent that is only slow closes its experiment when it finds the channel closed. */
static void give_up(struct session *session, struct error *err, struct reply *reply)
{
	const char *cause = err->errnum == EPIPE       ? "the agent ended unexpectedly"
			    : err->errnum == ETIMEDOUT ? "the agent does not answer"
						       : err->message;

	if (collector_state_is_open(session->state))
		reply_warn(reply, "%s; recording has stopped, and %s keeps what was written", cause,
			   session->experiment);
	else
		reply_warn(reply, "%s", cause);
	error_destroy(err);
	session->state = COLLECTOR_IDLE;
	close_and_reset(&session->channel);
}

/* Returns the packet's error, if it has one. */
static struct error *absorb(struct session *session, const struct packet *packet,
			    struct reply *reply)
{
	if (packet->type != PACKET_REPLY && packet->type != PACKET_NOTICE)
		return NULL;

	const char *const *strings = packet->strings.items;
	buffer_append_string(&reply->output, strings[REPLY_OUTPUT]);
	buffer_append_string(&reply->warnings, strings[REPLY_WARNINGS]);
	if (*strings[REPLY_EXPERIMENT])
		string_replace(&session->experiment, strings[REPLY_EXPERIMENT]);
	if (collector_state_is_open(session->state) && !collector_state_is_open(packet->state))
		close_and_reset(&session->channel);
	session->state = packet->state;
	return *strings[REPLY_ERROR] ? error_new("%s", strings[REPLY_ERROR]) : NULL;
}

static void warn_of(struct error *err, struct reply *reply)
{
	if (err)
		reply_warn(reply, "%s", err->message);
	error_destroy(err);
}

/* Take packets up to a reply. With no @timeout_ms, take only those that have arrived. */
static struct error *receive(struct session *session, int timeout_ms, struct reply *reply,
			     bool *ret_answered)
{
	*ret_answered = false;
	while (session_is_open(session)) {
		AUTO_DEINIT(packet_deinit) struct packet packet = { 0 };
		struct error *err = channel_receive(session->channel, timeout_ms, &packet);

		if (err) {
			if (err->errnum == ETIMEDOUT && !timeout_ms)
				error_destroy(err);
			else
				give_up(session, err, reply);
			break;
		}
		err = absorb(session, &packet, reply);
		*ret_answered = packet.type == PACKET_REPLY;
		if (*ret_answered)
			return err;
		warn_of(err, reply);
	}
	return NULL;
}

static struct error *ask(struct session *session, enum packet_type type, size_t count,
			 const char *const *words, struct reply *reply, bool *ret_answered)
{
	*ret_answered = false;
	if (!session_is_open(session))
		return NULL;

	const bool closes =
		count ? text_equal(words[0], "disable") : !process_is_ours(session->pid);
	struct error *err = channel_send(session->channel, type, session->state, count, words);
	/* An agent that has left may have said why. */
	if (err && err->errnum != EPIPE)
		return err;
	error_destroy(err);
	return receive(session, closes ? CLOSE_TIMEOUT_MS : ANSWER_TIMEOUT_MS, reply, ret_answered);
}

struct error *session_command(struct session *session, size_t count, const char *const *words,
			      struct reply *reply, bool *ret_done)
{
	return ask(session, PACKET_COMMAND, count, words, reply, ret_done);
}

static struct error *start_agent(struct session *session, pid_t pid, bool at_exec)
{
	AUTO_FREE char *number = xasprintf("%d", pid);
	const char *const arguments[] = { "gdb-agent", number, at_exec ? "--at-exec" : NULL, NULL };
	int ends[2], status;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return error_from_errno(errno, "cannot create a socket for the agent");

	AUTO_CLOSE int ours = ends[0], theirs = ends[1];
	const int fds[] = { -1, -1, [AGENT_CHANNEL_FD - 1] = theirs };
	struct error *err = process_run_dwell(arguments, fds, ANSWER_TIMEOUT_MS, &status);
	if (err)
		return err;
	session->channel = take_fd(&ours);
	session->pid = pid;
	session->state = COLLECTOR_IDLE;
	return NULL;
}

struct opening {
	struct session *session;
	struct reply *reply;
	struct error *err;
};

static void send_opening_command(void *context, int count, const char *const *words)
{
	struct opening *opening = context;
	bool done;

	if (opening->err)
		return;
	opening->err =
		session_command(opening->session, (size_t)count, words, opening->reply, &done);
	if (!opening->err && !done)
		opening->err = error_new("cannot start the agent");
}

struct error *session_open(struct session *session, pid_t pid, bool at_exec,
			   const struct settings *settings, struct reply *reply)
{
	struct opening opening = { session, reply, start_agent(session, pid, at_exec) };

	settings_as_commands(settings, send_opening_command, &opening);
	send_opening_command(&opening, 1, (const char *[]){ "enable" });
	if (opening.err || !collector_state_is_open(session->state))
		close_and_reset(&session->channel);
	return opening.err;
}

void session_take_notices(struct session *session, struct reply *reply)
{
	bool answered;

	warn_of(receive(session, 0, reply, &answered), reply);
}

void session_target_stopped(struct session *session, struct reply *reply)
{
	bool answered;

	warn_of(ask(session, PACKET_STOPPED, 0, NULL, reply, &answered), reply);
}

void session_check_target(struct session *session, struct reply *reply)
{
	if (!session_is_open(session) || process_is_ours(session->pid))
		return;
	session_target_stopped(session, reply);
	session_close(session, reply);
}

void session_close(struct session *session, struct reply *reply)
{
	bool done;

	warn_of(session_command(session, 1, (const char *[]){ "disable" }, reply, &done), reply);
	close_and_reset(&session->channel);
}
