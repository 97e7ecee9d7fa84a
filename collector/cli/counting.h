/* `dwell collect -c on`, and the import of a callgrind file. */
#pragma once

#include "collector/cli/collect_options.h"

/* Run the program at @path under callgrind. Returns its exit code, or dies of its signal. */
int counting_record(struct collect_options *options, const char *path, int message_fd);

/* Whether the regular file @path opens as a callgrind file does. */
bool counting_recognises(const char *path);
/* "-" is standard input. @output may be NULL. */
MUST_CHECK struct error *counting_import(const char *input, const char *output);
