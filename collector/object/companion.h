/*
 * An object's separate debug file, for what recording needs of it. The places are those that
 * reports search, but for archives and servers, and also as the process sees them.
 */
#pragma once

#include "collector/object/object.h"

/* A descriptor of a file that has @section and is of @object's own build, or -1. */
int companion_open(const struct object *object, const char *section);
