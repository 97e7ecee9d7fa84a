/*
 * The collector as GDB sees it. It keeps the settings and runs the state machine, and hands the
 * subcommands to the agent while an experiment is open.
 */
#pragma once

#include "collector/control/control.h"
#include "gdbext/launch.h"
#include "gdbext/request.h"
#include "gdbext/session.h"

struct host {
	struct control control;
	struct session session;
	struct launcher launcher;
	struct reply unsaid;	       /* waits for a chance to be shown */
	const struct request *request; /* while one is being answered */
	bool awaits_process;	       /* enabled without one, so an attach counts as a run */
};

void host_init(struct host *host);

/* Append the GDB commands that answer @request. */
void host_answer(struct host *host, struct request *request, struct buffer *script);
/* The launcher's socket is readable. */
void host_accept_run(struct host *host);
/* The launcher is watching. */
void host_look_for_run(struct host *host);
/* GDB is exiting. */
void host_finish(struct host *host);
