/* The agent's side of `dwell ctl`. */
#pragma once

struct agent;

/* If it cannot listen, the user is warned and recording goes on. */
void remote_start(struct agent *agent);
void remote_stop(struct agent *agent);
void remote_serve(struct agent *agent);
