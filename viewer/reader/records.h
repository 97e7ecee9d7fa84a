/* Decodes records chunks into an experiment. */
#pragma once

#include "collector/base/cursor.h"
#include "viewer/reader/experiment.h"

void records_init(struct experiment *experiment);
void records_deinit(struct experiment *experiment);

/* False if any record is malformed. The others are still taken. */
bool records_read(struct experiment *experiment, struct cursor payload, uint32_t count);
