#include "config.h"

#include "gdbext/session.h"

#include <sys/socket.h>

#include "collector/base/text.h"
#include "collector/control/channel.h"
#include "gdbext/process.h"
#include "gdbext/proxy.h"

enum {
	ANSWER_TIMEOUT_MS = 15000,
	CLOSE_TIMEOUT_MS = 60000, /* closing copies load objects */
};

struct session *session_create(pid_t pid, struct settings *shared)
{
	struct session *session = NEW(struct session);

	*session = (struct session){ .channel = -1, .pid = pid, .shared = shared };
	settings_copy(&session->settings, shared);
	return session;
}

void session_destroy(struct session *session)
{
	close_and_reset(&session->channel);
	settings_deinit(&session->settings);
	buffer_deinit(&session->answer);
	buffer_deinit(&session->parting_call);
	free(session->experiment);
	free(session);
}

static enum collector_state no_process(void *host UNUSED)
{
	return COLLECTOR_NO_PROCESS;
}

static void apply_setting(struct settings *settings, const struct packet *packet)
{
	static const struct control_ops ops = { .state = no_process };
	AUTO_DEINIT(control_deinit) struct control control = { .ops = &ops };
	AUTO_DEINIT(reply_deinit) struct reply repeated = { 0 };

	settings_copy(&control.settings, settings);
	error_destroy(control_execute(&control, (int)packet->strings.count, packet->strings.items,
				      &repeated));
	settings_copy(settings, &control.settings);
}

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
	if (packet->type == PACKET_SETTING) {
		apply_setting(&session->settings, packet);
		apply_setting(session->shared, packet);
	}
	if (packet->type == PACKET_ANSWER || packet->type == PACKET_PARTING_CALL)
		vector_for_each (string, &packet->strings)
			buffer_append(packet->type == PACKET_ANSWER ? &session->answer
								    : &session->parting_call,
				      *string, strlen(*string) + 1);
	if (packet->type != PACKET_REPLY && packet->type != PACKET_NOTICE)
		return NULL;

	const char *const *strings = packet->strings.items;
	if (!session->is_quiet)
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
		*ret_answered = packet.type == PACKET_REPLY || packet.type == PACKET_ANSWER;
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

	const bool closes = type == PACKET_CHECK || (count && text_equal(words[0], "disable"));
	session->answer.size = 0;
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

static struct error *start_agent(struct session *session, unsigned execs)
{
	AUTO_FREE char *pid = xasprintf("%d", session->pid), *count = xasprintf("%u", execs);
	const char *const arguments[] = { "gdb-agent", pid, count, NULL };
	int ends[2], status;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return error_from_errno(errno, "cannot create a socket for the agent");

	AUTO_CLOSE int ours = ends[0], theirs = ends[1], proxy = -1;
	struct error *err = proxy_start(&proxy);
	if (err)
		return err;

	const int fds[] = { -1, -1, [AGENT_CHANNEL_FD - 1] = theirs, [AGENT_PROXY_FD - 1] = proxy };
	if ((err = process_run_dwell(arguments, fds, ANSWER_TIMEOUT_MS, &status)))
		return err;
	session->channel = take_fd(&ours);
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

struct error *session_open(struct session *session, unsigned execs, struct reply *reply)
{
	struct opening opening = { session, reply, start_agent(session, execs) };

	settings_as_commands(&session->settings, send_opening_command, &opening);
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

/* @pid goes along unless it is 0. */
static void tell(struct session *session, enum packet_type type, pid_t pid, struct reply *reply)
{
	AUTO_FREE char *number = xasprintf("%d", pid);
	bool answered;

	warn_of(ask(session, type, pid ? 1 : 0, (const char *[]){ number }, reply, &answered),
		reply);
}

void session_set_paused(struct session *session, bool paused, struct reply *reply)
{
	bool done;

	warn_of(session_command(session, 1, (const char *[]){ paused ? "pause" : "resume" }, reply,
				&done),
		reply);
}

void session_flush(struct session *session, struct reply *reply)
{
	AUTO_DEINIT(reply_deinit) struct reply status = { 0 };
	bool done;

	warn_of(session_command(session, 1, (const char *[]){ "status" }, &status, &done), reply);
	buffer_append_string(&reply->warnings, buffer_string(&status.warnings));
}

bool session_ask_progress(struct session *session, struct progress *ret, struct reply *reply)
{
	char *rest;

	tell(session, PACKET_ASK_PROGRESS, 0, reply);
	if (!session_is_open(session))
		return false;
	ret->time = strtoull(buffer_string(&session->answer), &rest, 10);
	ret->sampled_cpu = strtoull(rest, NULL, 10);
	return true;
}

void session_ask_settings(struct session *session, struct reply *reply)
{
	if (session)
		tell(session, PACKET_CHECK, 0, reply);
}

void session_target_stopped(struct session *session, struct reply *reply)
{
	tell(session, PACKET_STOPPED, 0, reply);
}

void session_code_registered(struct session *session, struct reply *reply)
{
	tell(session, PACKET_REGISTERED, 0, reply);
}

void session_system_call(struct session *session, const char *text, struct reply *reply)
{
	bool answered;

	warn_of(ask(session, PACKET_SYSTEM_CALL, 1, &text, reply, &answered), reply);
}

void session_check(struct session *session, pid_t leaving, struct reply *reply)
{
	if (session_is_open(session) && (leaving || !process_is_ours(session->pid)))
		tell(session, PACKET_CHECK, leaving, reply);
}

bool session_records(struct session *session, pid_t pid, struct reply *reply)
{
	if (pid != session->pid)
		tell(session, PACKET_ASK_RECORDS, pid, reply);
	return session_is_open(session) && (pid == session->pid || session->answer.size);
}

void session_environment(struct session *session, struct buffer *out, struct reply *reply)
{
	tell(session, PACKET_ASK_ENVIRONMENT, 0, reply);
	if (session_is_open(session))
		buffer_append(out, session->answer.data, session->answer.size);
}

struct error *session_ask_call(struct session *session, pid_t pid, struct buffer *out,
			       struct reply *reply)
{
	AUTO_FREE char *number = xasprintf("%d", pid);
	bool answered;
	struct error *err =
		ask(session, PACKET_ASK_CALL, 1, (const char *[]){ number }, reply, &answered);

	out->size = 0;
	if (answered)
		buffer_append(out, session->answer.data, session->answer.size);
	return err;
}

struct error *session_called(struct session *session, const char *result, struct reply *reply)
{
	bool answered;

	return ask(session, PACKET_CALLED, 1, &result, reply, &answered);
}

void session_close(struct session *session, struct reply *reply)
{
	bool done;

	warn_of(session_command(session, 1, (const char *[]){ "disable" }, reply, &done), reply);
	close_and_reset(&session->channel);
}
