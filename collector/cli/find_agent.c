#include "config.h"

#include "collector/cli/find_agent.h"

#include <limits.h>
#include <poll.h>
#include <sys/stat.h>

#include "collector/base/clock.h"
#include "collector/base/text.h"
#include "collector/control/channel.h"
#include "collector/sources/procfs.h"

#define ANSWER_TIMEOUT (5 * NS_PER_SECOND)

enum {
	LOOK_AGAIN_MS = 2,
};

/* One of the two is set. */
struct wanted {
	const char *pid;
	const char *experiment; /* absolute */
};

struct candidate {
	struct registered_agent agent;
	int fd; /* -1 once it has answered */
};

static void agent_list_deinit(agent_list *list)
{
	vector_deinit(list);
}

/* Root may also control the collections of @owner. */
static struct error *list_agents(uid_t owner, agent_list *agents)
{
	if (geteuid() == 0 && owner != 0)
		error_destroy(registry_list(owner, agents));
	return registry_list(geteuid(), agents);
}

/* A descendant's experiment lies inside its founder's. */
static bool is_within(const char *path, const char *folder)
{
	return *folder && text_starts_with(path, folder) && strchr("/", path[strlen(folder)]);
}

static bool says_yes(struct candidate *candidate, const struct wanted *wanted)
{
	AUTO_DEINIT(packet_deinit) struct packet answer = { 0 };
	AUTO(error_destroy) struct error *err = channel_receive(candidate->fd, 0, &answer);

	if (err && err->errnum == ETIMEDOUT)
		return false;
	close_and_reset(&candidate->fd);
	if (err || answer.type != PACKET_REPLY || *answer.strings.items[REPLY_ERROR])
		return false;
	return !wanted->experiment ||
	       is_within(wanted->experiment, answer.strings.items[REPLY_EXPERIMENT]);
}

/* All are asked at once, so that one that is stopped does not hold up the right one. */
static bool ask_around(const agent_list *agents, const struct wanted *wanted,
		       struct registered_agent *ret, pid_t *ret_silent)
{
	const uint64_t deadline = clock_now() + ANSWER_TIMEOUT;
	VECTOR(struct candidate) candidates = { 0 };
	bool found = false;

	vector_for_each (agent, agents) {
		int fd = -1;
		AUTO(error_destroy) struct error *err = registry_connect(agent, &fd);

		if (!err)
			err = channel_send(fd, PACKET_IDENTIFY, 0, !!wanted->pid, &wanted->pid);
		vector_push(&candidates, (struct candidate){ *agent, fd });
	}
	do {
		*ret_silent = 0;
		vector_for_each (candidate, &candidates) {
			if (!found && candidate->fd >= 0 && (found = says_yes(candidate, wanted)))
				*ret = candidate->agent;
			if (candidate->fd >= 0)
				*ret_silent = candidate->agent.agent;
		}
	} while (!found && *ret_silent && clock_now() < deadline &&
		 poll(NULL, 0, LOOK_AGAIN_MS) <= 0);
	vector_for_each (candidate, &candidates)
		close_and_reset(&candidate->fd);
	vector_deinit(&candidates);
	return found;
}

static struct error *not_found(const char *kind, const char *name, uid_t owner, pid_t silent)
{
	if (geteuid() != 0 && owner != geteuid())
		return error_new("%s %s belongs to another user (%u), and no collection of yours "
				 "records it",
				 kind, name, owner);
	if (silent)
		return error_new(
			"%s %s is not being recorded, unless by process %d, which does not "
			"answer",
			kind, name, silent);
	return error_new("%s %s is not being recorded", kind, name);
}

static struct error *find_by_pid(const char *name, pid_t pid, struct registered_agent *ret)
{
	AUTO_DEINIT(agent_list_deinit) agent_list agents = { 0 };
	const uid_t owner = (uid_t)procfs_status_value(pid, "Uid");
	struct task_stat stat;
	size_t matches = 0;
	pid_t silent;
	struct error *err = list_agents(owner, &agents);

	if (err)
		return err;
	if (!procfs_stat(pid, 0, &stat))
		return error_new("process %d does not exist", pid);
	vector_for_each (agent, &agents) {
		if (agent->agent != pid && agent->target != pid)
			continue;
		*ret = *agent;
		if (agent->agent == pid)
			return NULL;
		matches++;
	}
	if (matches > 1)
		return error_new("%zu collections record process %d: name the experiment", matches,
				 pid);
	if (matches)
		return NULL;
	/* Ancestry also holds while no experiment is open. Only its agent knows an orphan. */
	do {
		vector_for_each (agent, &agents)
			if (agent->target == stat.parent) {
				*ret = *agent;
				return NULL;
			}
	} while (stat.parent > 1 && procfs_stat(stat.parent, 0, &stat));
	if (ask_around(&agents, &(struct wanted){ .pid = name }, ret, &silent))
		return NULL;
	return not_found("process", name, owner, silent);
}

static struct error *find_by_experiment(const char *name, struct registered_agent *ret)
{
	AUTO_DEINIT(agent_list_deinit) agent_list agents = { 0 };
	AUTO_FREE char *path = realpath(name, NULL);
	struct stat status;
	pid_t silent;

	if (!path || stat(path, &status))
		return error_from_errno(errno, "'%s' is neither a pid nor an experiment", name);

	struct error *err = list_agents(status.st_uid, &agents);
	if (err || ask_around(&agents, &(struct wanted){ .experiment = path }, ret, &silent))
		return err;
	return not_found("experiment", name, status.st_uid, silent);
}

struct error *find_agent(const char *name, struct registered_agent *ret)
{
	uint64_t pid;

	if (text_to_unsigned(name, INT_MAX, &pid))
		return find_by_pid(name, (pid_t)pid, ret);
	return find_by_experiment(name, ret);
}
