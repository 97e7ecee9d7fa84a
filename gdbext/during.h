/* `collector during` is a setting, which an agent checks. Without one, that is done here. */
#pragma once

#include "gdbext/host.h"

/* NULL also for any other request. */
MUST_CHECK struct error *during_check(struct host *host, const struct request *request);
