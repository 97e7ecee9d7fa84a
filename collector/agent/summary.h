/* What a collection has recorded, in words. */
#pragma once

#include "collector/sources/collection.h"

void summary_of_open(const struct collection *collection, struct reply *reply);
void summary_of_closed(const struct collection *collection, struct reply *reply);
/* One short line of ASCII, for a status display. The caller frees it. */
char *summary_progress(const struct collection *collection);
