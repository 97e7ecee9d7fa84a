/* What an experiment's leaks are worth. */
#pragma once

#include "collector/base/buffer.h"
#include "viewer/analysis/session.h"

/* Why blocks that are live at the end need not have leaked; NULL if the program ran to its end. */
const char *heap_why_unfinished(const struct experiment *experiment);
/* Add to the list of alerts that goes with every report. */
void heap_add_alerts(const struct session *session, struct buffer *out);
