/* System calls by name, each with the functions that made most of them. */
#pragma once

#include "viewer/views/view.h"

/* A tree: <Total>, the calls at depth 1, and their callers at depth 2. */
extern const struct view_ops syscalls_view;
