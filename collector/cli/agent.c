/* `dwell agent`: the agent that a debugger starts, as format/protocol.h describes. */
#include "config.h"

#include <limits.h>

#include "collector/agent/agent.h"
#include "collector/base/clock.h"
#include "collector/base/text.h"
#include "collector/cli/commands.h"
#include "collector/control/channel.h"

#define TRACER_CHECK_PERIOD (50 * NS_PER_MS)

struct debugged {
	struct agent agent;
	bool was_traced;
	uint64_t next_tracer_check;
};

static void move_lines(struct buffer *to, struct buffer *from)
{
	buffer_append(to, from->data, from->size);
	from->size = 0;
}

/* False if the debugger has gone. */
static bool send_reply(struct agent *agent, enum packet_type type, struct reply *reply,
		       const struct error *failure)
{
	move_lines(&reply->output, &agent->notices.output);
	move_lines(&reply->warnings, &agent->notices.warnings);

	const char *const strings[REPLY_STRING_COUNT] = {
		[REPLY_OUTPUT] = buffer_string(&reply->output),
		[REPLY_WARNINGS] = buffer_string(&reply->warnings),
		[REPLY_ERROR] = failure ? failure->message : "",
		[REPLY_EXPERIMENT] = agent->experiment ? agent->experiment : "",
	};
	AUTO(error_destroy)
	struct error *err = channel_send(AGENT_CHANNEL_FD, type, agent_state(agent),
					 ARRAY_SIZE(strings), strings);
	return !err || err->errnum == EAGAIN;
}

/* No hook in a debugger sees every exit and detach, so the truth comes from the kernel. */
static void check_target(struct debugged *debugged)
{
	struct agent *agent = &debugged->agent;
	const bool is_traced = procfs_status_value(agent->target.pid, "TracerPid") != 0;

	if (agent_target_has_ended(agent) || !procfs_is_alive(agent->target.pid))
		agent_close(agent, &(struct ending){ .reason = "the process exited" });
	else if (debugged->was_traced && !is_traced)
		agent_close(agent, &(struct ending){ .reason = "the debugger detached" });
	debugged->was_traced |= is_traced;
	debugged->next_tracer_check = clock_now() + TRACER_CHECK_PERIOD;
}

static void note_stop(struct agent *agent)
{
	if (!agent->recorder)
		return;
	if (agent->control.settings.sample_at_stops && agent_state(agent) == COLLECTOR_RECORDING)
		recorder_take_point(agent->recorder, CAUSE_DEBUGGER_STOP, NULL);
	recorder_flush(agent->recorder);
}

static bool serve_packet(struct debugged *debugged)
{
	struct agent *agent = &debugged->agent;
	AUTO_DEINIT(packet_deinit) struct packet packet = { 0 };
	AUTO_DEINIT(reply_deinit) struct reply reply = { 0 };
	AUTO(error_destroy) struct error *err = channel_receive(AGENT_CHANNEL_FD, 0, &packet);

	if (err)
		return err->errnum == ETIMEDOUT;
	check_target(debugged);
	if (packet.type == PACKET_COMMAND)
		err = agent_execute(agent, (int)packet.strings.count, packet.strings.items, &reply);
	else
		note_stop(agent);
	return send_reply(agent, PACKET_REPLY, &reply, err);
}

static bool send_notices(struct agent *agent)
{
	AUTO_DEINIT(reply_deinit) struct reply reply = { 0 };

	return (!agent->notices.output.size && !agent->notices.warnings.size) ||
	       send_reply(agent, PACKET_NOTICE, &reply, NULL);
}

static void serve(struct debugged *debugged)
{
	struct agent *agent = &debugged->agent;

	while (agent->recorder || !agent->experiment) {
		struct pollfd fds[] = {
			{ .fd = AGENT_CHANNEL_FD, .events = POLLIN },
			{ .fd = agent->recorder ? agent->pidfd : -1, .events = POLLIN },
		};

		agent_wait(agent, fds, ARRAY_SIZE(fds));
		if (fds[0].revents && !serve_packet(debugged))
			break;
		if (fds[1].revents || clock_now() >= debugged->next_tracer_check)
			check_target(debugged);
		if (!send_notices(agent))
			break;
	}
	check_target(debugged);
	agent_close(agent, &(struct ending){ .reason = "the debugger quit" });
	send_notices(agent);
}

int agent_main(int argc, char **argv)
{
	const bool at_exec = argc == 3 && text_equal(argv[2], "--at-exec");
	struct debugged debugged = { 0 };
	uint64_t pid;

	if (argc != 2 + at_exec || !text_to_unsigned(argv[1], INT_MAX, &pid)) {
		error_report("dwell agent", error_new("only Dwell's GDB extension runs this"));
		return EXIT_USAGE;
	}

	const struct target target = {
		.pid = (pid_t)pid,
		.at_exec = at_exec,
		.started_by = "gdb",
		.has_debugger = true,
	};
	agent_prepare_process();
	struct error *err = agent_init(&debugged.agent, &target, NULL);
	if (!err)
		serve(&debugged);
	agent_deinit(&debugged.agent);
	return error_report("dwell agent", err);
}
