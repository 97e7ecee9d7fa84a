/* The curses analyzer. */
#pragma once

#include "viewer/tui/host.h"

/* Browse the host's model until the user quits. False, with nothing shown, without a terminal. */
bool tui_run(struct host *host);
