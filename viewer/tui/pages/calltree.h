/* What the overview needs of the call tree. */
#pragma once

#include "viewer/tui/app.h"

/* Go to the tree from the top down, with recursion folded. */
void calltree_open_folded(struct app *app);
