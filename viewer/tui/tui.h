/* The curses analyzer. */
#pragma once

#include "viewer/views/model.h"

/*
 * Browse *@model, which has its profile loaded, until the user quits. Reloading replaces it with
 * a new model of @paths. False, with nothing shown, if there is no usable terminal.
 */
bool tui_run(struct model **model, const text_list *paths);
