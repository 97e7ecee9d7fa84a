/* Ready sets of data, each for one question. */
#pragma once

#include "collector/base/error.h"
#include "collector/control/settings.h"

/* Choose the kinds of data that the task @name needs, and no others. @name may be NULL. */
MUST_CHECK struct error *task_apply(const char *name, struct settings *settings);
