/* The other forms of `calltree_view`. */
#pragma once

#include "viewer/views/view.h"

extern const struct view_ops folded_calltree_view, bottom_up_view, folded_bottom_up_view;
