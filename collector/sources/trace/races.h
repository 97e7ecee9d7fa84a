/* Data races, from the reports that ThreadSanitizer writes in a process that was built with it. */
#pragma once

#include "collector/sources/trace/decoder.h"

extern const struct trace_decoder races_decoder;

/* An error unless the target has ThreadSanitizer, or is yet to start and so might. */
MUST_CHECK struct error *races_check_target(struct collection *collection);
/* At the end of tracing: say so if no process had it, and where reports lie that nobody read. */
void races_tell_of_leftovers(struct collection *collection, uint32_t token);
