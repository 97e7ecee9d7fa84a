/* Loads the runtime into a running process. */
#pragma once

#include "collector/sources/collection.h"

/*
 * Have @process load the file @runtime and join the session @key. Where a debugger holds it, this
 * only prepares the collection's `debugger_call`. The process's mappings must be up to date.
 */
MUST_CHECK struct error *inject(struct process *process, const char *runtime, uint64_t key);
/* The text at @address, which the injected call returned. */
ERROR_RESULT struct error *inject_refusal(struct process *process, uint64_t address);
