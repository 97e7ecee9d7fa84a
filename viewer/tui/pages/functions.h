/* What the list of load objects needs of the list of functions. */
#pragma once

#include "viewer/tui/app.h"

/* The name by which functions count as one load object's. */
const char *functions_object_of(const struct model *model, function_id id);
/* Go to the list of that object's functions. */
void functions_open_object(struct app *app, const char *object);
