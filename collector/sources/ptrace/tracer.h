/* Follows the traced threads, and samples those that are stopped for it. Runs on the worker. */
#pragma once

#include "collector/sources/collection.h"

struct tracer {
	struct collection *collection;
	struct map tracees; /* by tid */
	pid_list interrupted;
	pid_list held;	   /* stopped at birth, until their parent reports them */
	bool target_ended; /* its zombie is left for its parent, who may be us */
	bool is_engine;	   /* or else it takes no samples, and another engine keeps the family */
	bool is_lent;	   /* to an injection, which needs its process to stay */
	bool stops_at_calls;
	uint64_t turn_ends_at; /* of serving those; a tick that falls in a turn waits until then */
	int job_stop;	       /* the signal that has just stopped the target */
};

void tracer_deinit(struct tracer *tracer);

/* Seize every thread of the target. None is stopped. */
MUST_CHECK struct error *tracer_attach(struct tracer *tracer);
/* Ask those of @running to stop that have had a CPU since their last sample. */
void tracer_interrupt(struct tracer *tracer, const pid_list *running);
/* Serve the stops that were asked for, and return whether any is still to come. */
bool tracer_serve_interrupted(struct tracer *tracer);
/* Serve @tid's stop, if it has one. */
void tracer_serve(struct tracer *tracer, pid_t tid);
/* Serve every stop; false if there was none. Looking takes time in proportion to the tracees. */
bool tracer_serve_all(struct tracer *tracer);
/* Bring every thread to a stop, from which it goes on as `stops_at_calls` says. */
void tracer_switch_calls(struct tracer *tracer);
/* Count CPU time from now, as after a pause. */
void tracer_restart_clocks(struct tracer *tracer);
/* Tell the ledger of the CPU time since each thread's last sample. */
void tracer_report_clocks(struct tracer *tracer);
