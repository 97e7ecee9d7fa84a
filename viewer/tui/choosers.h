/* Menus for the settings that every view shares. */
#pragma once

#include "viewer/tui/app.h"

void choose_metrics(struct app *app);
void choose_order(struct app *app);
void reverse_order(struct app *app);
void choose_objects(struct app *app);
