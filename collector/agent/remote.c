#include "config.h"

#include "collector/agent/remote.h"

#include <limits.h>

#include "collector/agent/agent.h"
#include "collector/agent/registry.h"
#include "collector/base/text.h"
#include "collector/control/channel.h"

void remote_start(struct agent *agent)
{
	AUTO(error_destroy)
	struct error *err = registry_join(agent->target.pid, &agent->remote.listener);

	if (err)
		reply_warn(&agent->notices, "dwell ctl cannot reach this collection: %s",
			   err->message);
}

void remote_stop(struct agent *agent)
{
	if (agent->remote.listener >= 0)
		registry_leave(agent->target.pid);
	server_deinit(&agent->remote);
}

static bool admits(void *agent UNUSED, const struct ucred *peer)
{
	return peer->uid == geteuid() || peer->uid == 0;
}

static struct error *identify(const struct agent *agent, const struct packet *packet)
{
	uint64_t pid;

	if (!packet->strings.count)
		return NULL;
	if (agent->recorder && text_to_unsigned(packet->strings.items[0], INT_MAX, &pid) &&
	    map_get(&recorder_collection(agent->recorder)->processes, pid))
		return NULL;
	return error_new("not in this collection");
}

static void mark_remote(const struct agent *agent, bool is_remote)
{
	if (agent->recorder)
		recorder_collection(agent->recorder)->is_remote_command = is_remote;
}

static struct error *execute(struct agent *agent, const struct packet *packet, struct reply *reply)
{
	const bool was_open = agent->recorder;

	mark_remote(agent, true);
	struct error *err =
		agent_execute(agent, (int)packet->strings.count, packet->strings.items, reply);
	mark_remote(agent, false);

	/* Whoever started the collection hears of a new or a closed experiment too. */
	if (was_open != (agent->recorder != NULL)) {
		buffer_append(&agent->notices.output, reply->output.data, reply->output.size);
		if (err)
			reply_warn(&agent->notices, "%s", err->message);
	}
	return err;
}

static void serve(void *context, const struct client *client)
{
	struct agent *agent = context;
	AUTO_DEINIT(packet_deinit) struct packet packet = { 0 };
	AUTO_DEINIT(reply_deinit) struct reply reply = { 0 };
	AUTO(error_destroy) struct error *err = channel_receive(client->fd, 0, &packet);

	if (!err)
		err = packet.type == PACKET_COMMAND ? execute(agent, &packet, &reply)
						    : identify(agent, &packet);

	const char *const strings[REPLY_STRING_COUNT] = {
		buffer_string(&reply.output),
		buffer_string(&reply.warnings),
		err ? err->message : "",
		agent->experiment ? agent->experiment : "",
	};
	error_destroy(channel_send(client->fd, PACKET_REPLY, agent_state(agent),
				   ARRAY_SIZE(strings), strings));
}

void remote_serve(struct agent *agent)
{
	static const struct server_ops ops = { admits, serve };

	server_run(&agent->remote, &ops, agent);
}
