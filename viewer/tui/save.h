/* Saves the current page as text. */
#pragma once

#include "viewer/tui/app.h"

/* Asks for a file, which must be new. */
void save_page(struct app *app);
