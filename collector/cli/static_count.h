/* `dwell collect -c static`: each instruction of one file counts once, and nothing is run. */
#pragma once

#include "collector/cli/collect_options.h"

/* Returns the exit status. */
int static_count_record(struct collect_options *options, const char *path, int message_fd);
