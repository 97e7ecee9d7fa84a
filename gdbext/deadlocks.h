/* `collector deadlocks`, and news of a deadlock while GDB waits for a program that will not stop.
 */
#pragma once

#include "gdbext/host.h"

/* Explain the current inferior or, if there is none, its last experiment. */
MUST_CHECK struct error *deadlocks_explain(struct host *host);
/* Whether an agent is looking for them, so that deadlocks_listen is due now and then. */
bool deadlocks_are_watched(const struct host *host);
/* Whether there is now one to tell of, in the host's `unsaid`. */
bool deadlocks_listen(struct host *host);
