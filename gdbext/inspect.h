/* `collector list`, `print`, `whoalloc` and `view`: the commands that look into an experiment. */
#pragma once

#include "gdbext/host.h"

/* False if @request is no part of one of them. */
bool inspect_answer(struct host *host, const struct request *request, struct buffer *script);
