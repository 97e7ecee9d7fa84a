/* Signals as users write them. */
#pragma once

#include "collector/base/buffer.h"
#include "collector/base/error.h"

/* SIGUSR1, usr1, RTMIN+2 or a number; `off` gives 0. Refuses those that cannot be a switch. */
MUST_CHECK struct error *signal_name_parse(const char *text, int *ret);
void signal_name_append(struct buffer *out, int number);
