/*
 * `collector finish` and `collector next`. They borrow the open experiment, or else record one of
 * their own in a temporary folder. collector.gdb runs GDB's command between our two events.
 */
#pragma once

#include "gdbext/host.h"

/* False if @request is none of its business. */
bool stretch_answer(struct host *host, const struct request *request, struct buffer *script,
		    struct error **ret_err);
/* Put everything back, if GDB's command has failed or GDB is exiting. */
void stretch_abandon(struct host *host);
