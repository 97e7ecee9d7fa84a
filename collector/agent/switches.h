/* The signals of `samplesig` and `pausesig`, sent to the agent or to a recorded process. */
#pragma once

#include <signal.h>
#include <sys/signalfd.h>

#include "collector/sources/procfs.h"

struct agent;
struct settings;

/* The last signal of one number, which other processes may have had from the same hand. */
struct volley {
	pid_t sender;
	uint64_t ends;
	pid_list receivers;
};

struct switches {
	int fd;		 /* a signalfd, or -1 */
	sigset_t caught; /* every signal that was ever a switch: none of them may end us later */
	int sample_signal, pause_signal;
	struct volley samples, pauses;
	/* Whether a signal that we got went to our whole process group. May be NULL. */
	bool (*went_to_group)(void *context, int number);
	void *context;
};

void switches_deinit(struct switches *switches);
/* For each experiment: the first before it starts any thread, the second once it is open. */
void switches_block(const struct settings *settings);
void switches_start(struct agent *agent);
/* When `fd` is readable. */
void switches_serve(struct agent *agent);
/* For a host that reads signals itself. False if this one is no switch. */
bool switches_take(struct agent *agent, const struct signalfd_siginfo *info);
/* The handler in @receiver has run. */
void switches_reported(struct agent *agent, int number, pid_t sender, pid_t receiver);
