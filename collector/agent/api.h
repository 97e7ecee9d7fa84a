/* The agent's side of the collector API: it turns a program's calls into subcommands. */
#pragma once

#include "collector/agent/invite.h"
#include "collector/agent/server.h"

struct agent;

struct api {
	struct server server;
	struct inviter inviter;
	uint64_t next_invitations; /* when to look for stubs again */
	uint64_t last_round, last_long_absence;
	bool told_of_lost, told_of_late;
};

/* For each experiment. If it cannot listen, the user is warned and recording goes on. */
void api_start(struct agent *agent);
void api_stop(struct api *api);
/* Once a round. @is_called says that one of the server's descriptors may be ready. */
void api_serve(struct agent *agent, bool is_called);
