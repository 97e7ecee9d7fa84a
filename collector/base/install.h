/* Where Dwell's own files are: in a build tree, an installed tree, or one that was moved. */
#pragma once

#include "collector/base/error.h"

/* The absolute path of the private file @name, such as the viewer or the GDB plugin. */
MUST_CHECK struct error *install_find(const char *name, char **ret);
/* The `dwell` that belongs to the private file at @path. */
MUST_CHECK struct error *install_find_dwell(const char *path, char **ret);
