/* Searches the current page for a regular expression. */
#pragma once

#include "viewer/tui/app.h"

/* Ask for it, and follow the typing. */
void search_ask(struct app *app);
/* @step is 1 for the next match and -1 for the previous. */
void search_again(struct app *app, int step);
