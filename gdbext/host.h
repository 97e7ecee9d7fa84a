/*
 * The collector as GDB sees it. It keeps the settings and runs the state machine, and hands the
 * subcommands to the agent while the current inferior has an open experiment.
 */
#pragma once

#include "collector/control/control.h"
#include "gdbext/call.h"
#include "gdbext/fpe.h"
#include "gdbext/launch.h"
#include "gdbext/request.h"
#include "gdbext/sessions.h"

struct host {
	struct control control;
	struct sessions sessions;
	struct session *current; /* of the current inferior, or NULL; set for each request */
	int inferior;		 /* the current one, when GDB last described it */
	pid_t inferior_pid;	 /* its process then, or 0 */
	struct launcher launcher;
	struct reply unsaid;	       /* waits for a chance to be shown */
	const struct request *request; /* while one is being answered */
	bool is_attaching; /* GDB has begun to attach, and we have not heard of the end */
	pid_t pid_before_attach;
	bool awaits_process; /* enabled without one, so an attach counts as a run */
	struct call call;    /* that GDB is making for the current session */
	struct fpe_state fpe;
};

void host_init(struct host *host);

/* An error if the current inferior is a core file or a remote target. */
MUST_CHECK struct error *host_check_recordable(const struct request *request);
/* Append the GDB commands that answer @request. */
void host_answer(struct host *host, struct request *request, struct buffer *script);
/* Put all data of the open or else the last experiment on disk, and name it. */
MUST_CHECK struct error *host_prepare_report(struct host *host, const struct request *request,
					     struct buffer *script, const char **ret);
/* The launcher's socket is readable. */
void host_accept_run(struct host *host);
/* The launcher is watching. */
void host_look_for_run(struct host *host);
/* No request has come for a while. */
void host_listen(struct host *host);
/* GDB is exiting. */
void host_finish(struct host *host);
