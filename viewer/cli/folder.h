/* Experiments as folders. Nothing here follows a symbolic link or enters another file system. */
#pragma once

#include <stdbool.h>

#include "collector/base/error.h"

/* @path without trailing slashes, which would make a link stand for its target. */
char *folder_name(const char *path);
/* Whether @path has the data file of one. */
bool folder_is_experiment(const char *path);
/* An error unless @path is itself an experiment that nobody is recording. */
MUST_CHECK struct error *folder_check(const char *path);

/* Copy what is in @from to the existing folder @to. */
MUST_CHECK struct error *folder_copy(const char *from, const char *to);
MUST_CHECK struct error *folder_remove(const char *path);
