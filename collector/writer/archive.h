/* Copies load objects into an experiment, on a thread of its own so that sampling never waits. */
#pragma once

#include "collector/base/error.h"
#include "collector/object/object.h"

struct archiver;

struct archiver *archiver_create(const char *experiment);
/* Waits for the copies under way. Returns the first failure. */
MUST_CHECK struct error *archiver_finish(struct archiver *archiver);

/* Copy @object, which must outlive the archiver, unless it was copied before. */
void archiver_add(struct archiver *archiver, const struct object *object);
/* The name that a copy of @object has in archives/. The caller frees it. */
char *archive_name(const struct object *object);
