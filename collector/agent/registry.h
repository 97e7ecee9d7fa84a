/*
 * Where a user's agents listen for `dwell ctl`: /tmp/dwell-UID/TARGET.AGENT, named by the two pids.
 * No variable moves the folder, since the other shell may not have the same ones.
 */
#pragma once

#include <sys/types.h>

#include "collector/base/error.h"
#include "collector/base/vector.h"

struct registered_agent {
	pid_t target, agent;
	uid_t uid;
};

typedef VECTOR(struct registered_agent) agent_list;

/* Listen as the agent of @target. */
MUST_CHECK struct error *registry_join(pid_t target, int *ret_listener);
void registry_leave(pid_t target);

/* Add the agents of @uid to @list, and remove the sockets that killed ones left behind. */
MUST_CHECK struct error *registry_list(uid_t uid, agent_list *list);
/* Fails unless the one that listens is that very process, of that user. */
MUST_CHECK struct error *registry_connect(const struct registered_agent *agent, int *ret);
