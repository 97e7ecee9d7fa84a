/* What the whole machine has used, for the founder's sample points. */
#pragma once

#include "collector/sources/usage.h"

/* Set the items of the machine that /proc tells. A reading of a moment ago is left as it is. */
void machine_usage_refresh(struct usage *usage);
