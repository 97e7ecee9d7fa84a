/* How long a wait must be to be recorded. */
#pragma once

#include "collector/control/settings.h"

/* In nanoseconds. If it is to be calibrated, that is done on first use. */
uint64_t sync_threshold_of(const struct settings *settings);
