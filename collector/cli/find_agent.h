/* Which running agent a user means by a pid or an experiment. */
#pragma once

#include "collector/agent/registry.h"

MUST_CHECK struct error *find_agent(const char *name, struct registered_agent *ret);
