/* `dwell collect -r race` on a program without ThreadSanitizer, which then runs under Helgrind. */
#pragma once

#include "collector/cli/collect_options.h"

bool racing_is_needed(const struct collect_options *options, const char *path);
/* Returns the exit status. */
int racing_record(struct collect_options *options, const char *path, int message_fd);
