/* The agent of one target: runs `collector` subcommands on it, and waits for what comes next. */
#pragma once

#include <signal.h>

#include "collector/agent/api.h"
#include "collector/agent/recorder.h"
#include "collector/agent/switches.h"

struct agent {
	struct control control;
	struct target target;
	int pidfd;		   /* readable once the target has ended */
	struct recorder *recorder; /* NULL while no experiment is open */
	char *experiment;	   /* absolute path of the open or last one */
	char *experiment_name;	   /* the same, as the user would type it */
	struct reply notices;	   /* for the user, unasked; the caller shows and empties them */
	bool has_failed;	   /* an experiment could not be written to its end */
	poll_list watched;
	struct server remote; /* for `dwell ctl` */
	struct api api;
	struct switches switches;
};

/* @settings may be NULL for the defaults. Call agent_deinit also after an error. */
MUST_CHECK struct error *agent_init(struct agent *agent, const struct target *target,
				    const struct settings *settings);
void agent_deinit(struct agent *agent);

enum collector_state agent_state(const struct agent *agent);
/* Run a subcommand, and put everything so far on disk. */
MUST_CHECK struct error *agent_execute(struct agent *agent, int count, const char *const *words,
				       struct reply *reply);
/* Run a subcommand for the program or a signal, without a flush. Any answer goes to the notices. */
void agent_obey(struct agent *agent, int count, const char *const *words);
/* Close the experiment, if one is open. What there is to say goes to the notices. */
void agent_close(struct agent *agent, const struct ending *ending);

/* Record for one round, until one of @fds is ready or a timer is due. Fills in their `revents`. */
void agent_wait(struct agent *agent, struct pollfd *fds, size_t count);
/* Take in everything that has happened so far. The experiment may close. */
void agent_catch_up(struct agent *agent);
bool agent_target_has_ended(const struct agent *agent);

/* For the process that hosts an agent, once it has started whatever should not inherit this. */
void agent_prepare_process(void);
