/* Reports on the instructions of an experiment with exact counts. */
#pragma once

#include "viewer/views/view.h"

/* A tree: <Total>, the classes at depth 1, and their instructions at depth 2. */
extern const struct view_ops ifreq_view;
extern const struct view_ops workingset_view;
