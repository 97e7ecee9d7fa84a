/* Debug files and sources take libdw, so `dwell archive` adds them once an experiment has closed.
 */
#pragma once

#include "collector/sources/collection.h"

/* Whatever goes wrong is a warning in @reply: the recording itself is safe by now. */
void late_archive(const struct collection *collection, struct reply *reply);
