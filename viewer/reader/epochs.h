/*
 * A database is a folder of epochs: experiments named after their start in GMT, as in
 * 202603011200.er. `DATABASE` stands for them all, and `DATABASE@CHOICE` for some.
 */
#pragma once

#include <stdbool.h>

#include "collector/base/error.h"
#include "collector/base/vector.h"

#define EPOCH_CHOICES "all, latest, latest-N, a name or its start, or FIRST..LAST"

typedef VECTOR(char *) epoch_list;

/* Whether @name has one of those two forms, for a folder that exists. */
bool epochs_are_named(const char *name);
/* Their paths, oldest first. None is an error. Call epochs_deinit also after one. */
MUST_CHECK struct error *epochs_choose(const char *name, epoch_list *paths);
void epochs_deinit(epoch_list *list);
