/* Chooses the clock engine. */
#pragma once

#include "collector/sources/source.h"

/* Start the engine that the settings name or, for `auto`, the first that works, and say why. */
MUST_CHECK struct error *engines_start(struct collection *collection, struct source **ret);
