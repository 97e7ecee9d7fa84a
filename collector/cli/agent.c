/* `dwell agent`: the agent that a debugger starts, as format/protocol.h describes. */
#include "config.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/socket.h>

#include "collector/agent/agent.h"
#include "collector/base/clock.h"
#include "collector/base/text.h"
#include "collector/cli/commands.h"
#include "collector/cli/gdb_call.h"
#include "collector/cli/gdb_proxy.h"
#include "collector/cli/gdb_syscalls.h"
#include "collector/control/channel.h"
#include "collector/sources/generated/lookout.h"
#include "collector/sources/link/inject.h"

#define TRACER_CHECK_PERIOD (50 * NS_PER_MS)

enum {
	/* How many forks in a row the debugger may follow while we look for what it holds. */
	MAX_SEARCH_ROUNDS = 3,
};

struct debugged {
	struct agent agent;
	pid_t debugger;
	bool is_asking;
	pid_t held; /* the process that it was last seen to hold */
	uint64_t next_tracer_check;
	struct debugger_call parting_call;
	struct map settings_told; /* hash of a name -> hash of its value */
};

static void tell_setting(void *context, int count, const char *const *words)
{
	struct debugged *debugged = context;
	const char *value = words[count - 1];
	AUTO_FREE char *name = xasprintf("%s %s", words[0], count > 2 ? words[1] : "");
	struct map_entry *told =
		map_insert(&debugged->settings_told, hash_bytes(name, strlen(name)));
	const uint64_t hash = hash_bytes(value, strlen(value)) | 1;

	if (told->value == hash)
		return;
	AUTO(error_destroy)
	struct error *err = channel_send(AGENT_CHANNEL_FD, PACKET_SETTING,
					 agent_state(&debugged->agent), (size_t)count, words);
	if (!err)
		told->value = hash;
}

/* Other controllers change them too. */
static void tell_settings(struct debugged *debugged)
{
	if (debugged->agent.experiment)
		settings_as_commands(&debugged->agent.control.settings, tell_setting, debugged);
}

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

static bool is_held(const struct debugged *debugged, pid_t pid)
{
	return procfs_status_value(pid, "TracerPid") == (uint64_t)debugged->debugger &&
	       procfs_is_alive(pid);
}

/* Under a pattern, one that is not recorded may yet execute a program that is. */
static bool is_of_interest(const struct process *process)
{
	const char *follow = process->collection->settings.follow;

	return process->writer || (follow && follow[0] == '=');
}

static bool find_held(struct debugged *debugged, pid_t leaving)
{
	map_for_each (entry, &recorder_collection(debugged->agent.recorder)->processes) {
		const struct process *process = entry->pointer;

		if (process->pid != leaving &&
		    (process->pid == debugged->agent.target.pid || is_of_interest(process)) &&
		    is_held(debugged, process->pid)) {
			debugged->held = process->pid;
			return true;
		}
	}
	return false;
}

/*
 * No hook in a debugger sees every exit, detach and followed fork, so the truth comes from the
 * kernel. @leaving is about to be let go, or 0.
 */
static void check_family(struct debugged *debugged, pid_t leaving)
{
	struct agent *agent = &debugged->agent;

	debugged->next_tracer_check = clock_now() + TRACER_CHECK_PERIOD;
	if (!agent->recorder || (debugged->held != leaving && is_held(debugged, debugged->held)))
		return;
	for (int round = 0; round < MAX_SEARCH_ROUNDS; round++) {
		recorder_flush(agent->recorder);
		if (find_held(debugged, leaving))
			return;
	}
	agent_close(agent, &(struct ending){ .reason = procfs_is_alive(debugged->held)
							       ? "the debugger detached"
							       : END_REASON_EXITED });
}

static void note_stop(struct agent *agent)
{
	if (!agent->recorder)
		return;
	if (agent->control.settings.sample_at_stops && agent_state(agent) == COLLECTOR_RECORDING)
		recorder_take_point(agent->recorder, CAUSE_DEBUGGER_STOP, NULL);
	recorder_flush(agent->recorder);
}

/* GDB does not say whose code it is. The samples up to now were taken in as the packet came. */
static void note_registration(const struct debugged *debugged)
{
	map_for_each (entry, &recorder_collection(debugged->agent.recorder)->processes) {
		struct process *process = entry->pointer;

		if (process->writer && !process->awaits_exec && is_held(debugged, process->pid))
			lookout_registered(process);
	}
}

static pid_t pid_in(const struct packet *packet)
{
	uint64_t pid;

	return packet->strings.count && text_to_unsigned(packet->strings.items[0], INT_MAX, &pid)
		       ? (pid_t)pid
		       : 0;
}

static bool send_answer(const struct agent *agent, size_t count, const char *const *strings)
{
	AUTO(error_destroy)
	struct error *err =
		channel_send(AGENT_CHANNEL_FD, PACKET_ANSWER, agent_state(agent), count, strings);

	return !err;
}

static bool answer_records(const struct agent *agent, const struct packet *packet)
{
	recorder_flush(agent->recorder);

	const struct process *process =
		map_get(&recorder_collection(agent->recorder)->processes, (uint64_t)pid_in(packet));
	return send_answer(agent, process && process->writer ? 1 : 0, packet->strings.items);
}

static bool answer_environment(const struct agent *agent)
{
	const struct buffer *environment = &recorder_collection(agent->recorder)->environment;
	const char *text = (const char *)environment->data;
	VECTOR(const char *) strings = { 0 };

	for (size_t at = 0; at < environment->size; at += strlen(text + at) + 1)
		vector_push(&strings, text + at);

	const bool sent = send_answer(agent, strings.count, strings.items);
	vector_deinit(&strings);
	return sent;
}

static bool answer_progress(const struct agent *agent)
{
	const struct collection *collection = recorder_collection(agent->recorder);

	recorder_flush(agent->recorder);

	AUTO_FREE char *text =
		xasprintf("%" PRIu64 " %" PRIu64, collection_time(collection, clock_now()),
			  collection->quality[QUALITY_SAMPLED_CPU]);
	return send_answer(agent, 1, (const char *[]){ text });
}

static bool has_closed(const struct agent *agent)
{
	return agent->experiment && !agent->recorder;
}

/* False if the debugger has gone. */
static bool serve_packet(struct debugged *debugged)
{
	struct agent *agent = &debugged->agent;
	AUTO_DEINIT(packet_deinit) struct packet packet = { 0 };
	AUTO_DEINIT(reply_deinit) struct reply reply = { 0 };
	AUTO(error_destroy) struct error *err = channel_receive(AGENT_CHANNEL_FD, 0, &packet);

	if (err)
		return err->errnum == ETIMEDOUT;
	debugged->parting_call.function = 0; /* the process may have run since */
	if (packet.type == PACKET_SYSTEM_CALL && agent->recorder && packet.strings.count) {
		gdb_syscalls_take(recorder_collection(agent->recorder), packet.strings.items[0]);
		return send_answer(agent, 0, NULL);
	}
	check_family(debugged, packet.type == PACKET_CHECK ? pid_in(&packet) : 0);
	gdb_call_offer_parting(agent);
	if (has_closed(agent))
		return true; /* the last notice says so */
	if (packet.type == PACKET_ASK_RECORDS && agent->recorder)
		return answer_records(agent, &packet);
	if (packet.type == PACKET_ASK_PROGRESS && agent->recorder)
		return answer_progress(agent);
	if (packet.type == PACKET_ASK_ENVIRONMENT && agent->recorder)
		return answer_environment(agent);
	if (packet.type == PACKET_ASK_CALL && agent->recorder &&
	    !(err = gdb_call_prepare(agent, pid_in(&packet))))
		return gdb_call_answer(agent);
	if (packet.type == PACKET_COMMAND)
		err = agent_execute(agent, (int)packet.strings.count, packet.strings.items, &reply);
	else if (packet.type == PACKET_CALLED && agent->recorder && packet.strings.count)
		err = gdb_call_finish(agent, packet.strings.items[0]);
	else if (packet.type == PACKET_STOPPED)
		note_stop(agent);
	else if (packet.type == PACKET_REGISTERED && agent->recorder)
		note_registration(debugged);
	gdb_call_offer_parting(agent);
	tell_settings(debugged);
	return send_reply(agent, PACKET_REPLY, &reply, err);
}

static bool has_notices(const struct agent *agent)
{
	return agent->notices.output.size || agent->notices.warnings.size;
}

static bool send_notices(struct debugged *debugged)
{
	AUTO_DEINIT(reply_deinit) struct reply reply = { 0 };

	tell_settings(debugged);
	return send_reply(&debugged->agent, PACKET_NOTICE, &reply, NULL);
}

static void serve(struct debugged *debugged)
{
	struct agent *agent = &debugged->agent;
	bool target_has_ended = false;

	while (!has_closed(agent)) {
		struct pollfd fds[] = {
			{ .fd = AGENT_CHANNEL_FD, .events = POLLIN },
			{ .fd = agent->recorder && !target_has_ended ? agent->pidfd : -1,
			  .events = POLLIN },
		};

		if (has_notices(agent) && !send_notices(debugged))
			break;
		agent_wait(agent, fds, ARRAY_SIZE(fds));
		debugged->is_asking = true;
		if (fds[0].revents && !serve_packet(debugged))
			break;
		debugged->is_asking = false;
		if (agent->recorder)
			gdb_call_watch(agent);
		target_has_ended |= fds[1].revents != 0;
		if (fds[1].revents || clock_now() >= debugged->next_tracer_check)
			check_family(debugged, 0);
	}
	check_family(debugged, 0);
	agent_close(agent, &(struct ending){ .reason = "the debugger quit" });
	send_notices(debugged);
}

int agent_main(int argc, char **argv)
{
	struct ucred debugger;
	socklen_t size = sizeof(debugger);
	uint64_t pid, execs = 0;

	if (argc < 2 || argc > 3 || !text_to_unsigned(argv[1], INT_MAX, &pid) ||
	    (argc == 3 && !text_to_unsigned(argv[2], 2, &execs)) ||
	    getsockopt(AGENT_CHANNEL_FD, SOL_SOCKET, SO_PEERCRED, &debugger, &size)) {
		error_report("dwell agent", error_new("only Dwell's GDB extension runs this"));
		return EXIT_USAGE;
	}
	fcntl(AGENT_CHANNEL_FD, F_SETFD, FD_CLOEXEC);
	fcntl(AGENT_PROXY_FD, F_SETFD, FD_CLOEXEC);

	struct debugged debugged = { .debugger = debugger.pid, .held = (pid_t)pid };
	const struct target target = {
		.pid = (pid_t)pid,
		.at_exec = execs > 0,
		.has_wrapper = execs > 1,
		.started_by = "gdb",
		.has_debugger = true,
		.debugger_asks = &debugged.is_asking,
		.proxy = gdb_proxy_on(AGENT_PROXY_FD),
		.parting_call = &debugged.parting_call,
	};
	agent_prepare_process();
	struct error *err = agent_init(&debugged.agent, &target, NULL);
	if (!err)
		serve(&debugged);
	agent_deinit(&debugged.agent);
	map_deinit(&debugged.settings_told);
	return error_report("dwell agent", err);
}
