/* Shows deadlocks on collect's terminal while the program hangs. Only the viewer knows names. */
#pragma once

#include "collector/agent/agent.h"

/* All zeroes is one that has shown nothing. */
struct deadlock_report {
	uint64_t shown; /* how many had been found at the last one */
	pid_t viewer;	/* 0 unless it is at work */
};

/* Start the report if there is news, without waiting for it. */
void deadlock_report_serve(struct deadlock_report *report, struct agent *agent, int fd);
/* Wait for it. */
void deadlock_report_finish(struct deadlock_report *report);
