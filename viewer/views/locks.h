/* The reports of synchronization tracing. */
#pragma once

#include "viewer/views/view.h"

/* The objects in order, and then for each the stacks that held it and that waited. */
extern const struct view_ops locks_view, lock_stacks_view;
