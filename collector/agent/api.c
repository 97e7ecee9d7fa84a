#include "config.h"

#include "collector/agent/api.h"

#include <sched.h>

#include "collector/agent/agent.h"
#include "collector/base/clock.h"
#include "collector/format/api_link.h"

#define INVITATION_PERIOD (250 * NS_PER_MS)
#define CALLERS_PATIENCE (API_TIMEOUT_SECONDS * NS_PER_SECOND)
#define NOT_A_PID UINT32_C(0x80000000)

struct call {
	struct api_request request;
	char parts[3 * API_MAX_TEXT + API_MAX_LINES * sizeof(uint32_t[2])];
};

static struct process *recorded_process(const struct agent *agent, pid_t pid)
{
	struct process *process =
		agent->recorder
			? map_get(&recorder_collection(agent->recorder)->processes, (uint64_t)pid)
			: NULL;

	return process && process->writer ? process : NULL;
}

/* Abstract names belong to a network namespace. Without the right to enter it, ours must do. */
static int socket_beside(pid_t pid)
{
	AUTO_CLOSE int ours = procfs_open(getpid(), 0, "ns/net"),
		       theirs = procfs_open(pid, 0, "ns/net");
	const bool entered = setns(ours, CLONE_NEWNET) == 0 && setns(theirs, CLONE_NEWNET) == 0;
	const int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (entered)
		setns(ours, CLONE_NEWNET);
	return fd;
}

static bool listen_at(int fd, uint32_t key)
{
	struct sockaddr_un address;
	const socklen_t size = api_address(key, &address);

	return bind(fd, (const struct sockaddr *)&address, size) == 0 && listen(fd, SOMAXCONN) == 0;
}

static void invite_everyone(struct agent *agent, enum invite_scope scope)
{
	struct collection *collection = recorder_collection(agent->recorder);
	struct api *api = &agent->api;

	map_for_each (entry, &collection->processes) {
		struct process *process = entry->pointer;

		if (invite(&api->inviter, process, scope) || api->told_of_lost)
			continue;
		api->told_of_lost = true;
		collection_message(collection, SEVERITY_WARNING,
				   "process %d cannot always reach the collector: some of its API "
				   "calls or control signals have no effect",
				   process->pid);
	}
	api->next_invitations = clock_now() + INVITATION_PERIOD;
}

void api_start(struct agent *agent)
{
	struct api *api = &agent->api;
	uint32_t key = (uint32_t)agent->target.pid;

	api_stop(api);
	AUTO_CLOSE int fd = socket_beside(agent->target.pid);
	if (fd >= 0 && !listen_at(fd, key)) {
		key = (uint32_t)clock_now() | NOT_A_PID;
		if (!listen_at(fd, key))
			close_and_reset(&fd);
	}
	if (fd < 0) {
		collection_message(recorder_collection(agent->recorder), SEVERITY_WARNING,
				   "calls of the collector API will have no effect: %s",
				   strerror(errno));
		return;
	}
	api->server.listener = take_fd(&fd);
	api->last_round = clock_now();
	inviter_init(&api->inviter, key);
	invite_everyone(agent, INVITE_ALL);
}

void api_stop(struct api *api)
{
	server_deinit(&api->server);
	inviter_deinit(&api->inviter);
	*api = (struct api){ .server.listener = -1, .next_invitations = UINT64_MAX };
}

/* Whatever its uid: root may record a user's process, and a process may change its own. */
static bool admits(void *agent, const struct ucred *peer)
{
	if (!recorded_process(agent, peer->pid))
		agent_catch_up(agent);
	return recorded_process(agent, peer->pid);
}

static bool receive(int fd, struct call *call)
{
	const ssize_t size = recv(fd, call, sizeof(*call), MSG_DONTWAIT);
	uint64_t expected = sizeof(call->request);

	if (size < (ssize_t)expected)
		return false;
	for (size_t i = 0; i < API_PART_COUNT; i++)
		expected += call->request.part_size[i];
	return expected <= (uint64_t)size;
}

static const char *part_of(const struct call *call, enum api_part part)
{
	const char *start = call->parts;

	for (size_t i = 0; i < part; i++)
		start += call->request.part_size[i];
	return start;
}

/* NULL if it is empty. */
static char *text_of(const struct call *call, enum api_part part)
{
	const uint32_t size = MIN(call->request.part_size[part], API_MAX_TEXT);

	return size ? xstrndup(part_of(call, part), size) : NULL;
}

/* The last number on the NSpid line. */
static pid_t innermost_tid(const struct thread *thread)
{
	AUTO_DEINIT(buffer_deinit) struct buffer status = { 0 };
	char *line = procfs_read(thread->process->pid, thread->tid, "status", &status)
			     ? strstr(buffer_string(&status), "\nNSpid:\t")
			     : NULL;

	if (!line)
		return thread->tid;
	line++;
	return (pid_t)strtol(strrchr(strsep(&line, "\n"), '\t'), NULL, 10);
}

static void pause_thread(struct agent *agent, const struct process *process,
			 const struct api_request *request)
{
	vector_for_each (thread, &process->threads) {
		if (request->tid !=
		    (request->pid == process->pid ? (*thread)->tid : innermost_tid(*thread)))
			continue;

		AUTO_FREE char *tid = xasprintf("%d", (*thread)->tid);
		agent_obey(agent, 3,
			   (const char *[]){ request->call == API_THREAD_PAUSE ? "pause" : "resume",
					     "thread", tid });
		return;
	}
}

static void load_function(struct process *process, const struct call *call)
{
	AUTO_FREE char *name = text_of(call, API_NAME), *alias = text_of(call, API_ALIAS),
		       *source = text_of(call, API_SOURCE);
	const struct declaration declaration = {
		.address = call->request.address,
		.size = call->request.size,
		.name = name,
		.alias = alias,
		.source = source,
		.lines = part_of(call, API_LINES),
		.lines_size = call->request.part_size[API_LINES],
	};

	if (declaration.address + declaration.size > declaration.address)
		declared_load(process, &declaration);
}

static void take_sample(struct agent *agent, const struct call *call)
{
	AUTO_FREE char *label = text_of(call, API_NAME);

	agent_obey(agent, label ? 3 : 2, (const char *[]){ "sample", "record", label });
}

static void act(struct agent *agent, struct process *process, const struct call *call)
{
	const struct api_request *request = &call->request;

	switch (request->call) {
	case API_SAMPLE:
		return take_sample(agent, call);
	case API_PAUSE:
		return agent_obey(agent, 1, (const char *[]){ "pause" });
	case API_RESUME:
		return agent_obey(agent, 1, (const char *[]){ "resume" });
	case API_TERMINATE:
		return agent_obey(agent, 1, (const char *[]){ "disable" });
	case API_THREAD_PAUSE:
	case API_THREAD_RESUME:
		return pause_thread(agent, process, request);
	case API_FUNC_LOAD:
		return load_function(process, call);
	case API_FUNC_UNLOAD:
		return declared_unload(process, request->address);
	case API_SIGNAL:
		return switches_reported(agent, (int)request->signal, request->sender,
					 process->pid);
	default: /* of a later release */
		return;
	}
}

/* A stub that has given up waiting waits again after a new invitation. */
static void reassure(struct agent *agent, struct process *process)
{
	struct api *api = &agent->api;

	invite(&api->inviter, process, INVITE_ALL);
	if (api->told_of_late || clock_now() - api->last_long_absence > CALLERS_PATIENCE)
		return;
	api->told_of_late = true;
	collection_message(process->collection, SEVERITY_WARNING,
			   "the collector was held up, so API calls of process %d took effect late",
			   process->pid);
}

static void serve(void *context, const struct client *client)
{
	struct agent *agent = context;
	AUTO_FREE struct call *call = xmalloc(sizeof(*call));
	struct process *process;

	if (!receive(client->fd, call))
		return;
	/* What the caller did before the call must not come under its effect. */
	agent_catch_up(agent);
	if (!(process = recorded_process(agent, client->peer.pid)))
		return;
	act(agent, process, call);
	if (send(client->fd, "", 1, MSG_NOSIGNAL) < 0 &&
	    (process = recorded_process(agent, client->peer.pid)))
		reassure(agent, process);
}

void api_serve(struct agent *agent, bool is_called)
{
	static const struct server_ops ops = { admits, serve };
	struct api *api = &agent->api;
	const uint64_t now = clock_now();

	if (now - api->last_round >= CALLERS_PATIENCE)
		api->last_long_absence = now;
	api->last_round = now;
	if (is_called)
		server_run(&api->server, &ops, agent);
	if (!agent->recorder)
		api_stop(api);
	else if (now >= api->next_invitations)
		invite_everyone(agent, INVITE_STRAYS);
}
