/*
 * Lets a breakpoint's condition speak to the plugin. A condition can run no command, but it can
 * read memory. So it reads at addresses that no process can have, and those reads end here, as
 * zeroes: the condition is false, and GDB goes on with whatever it was doing.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "collector/base/buffer.h"
#include "collector/base/error.h"

/* Runs on GDB's main thread, while @thread (GDB's global number) stands at the breakpoint. */
typedef void port_listener(bool is_end, pid_t pid, uint32_t thread, uint64_t stack_pointer);

/* Call it only while GDB waits for us. Appends the variables that the conditions need. */
MUST_CHECK struct error *port_open(port_listener *listener, struct buffer *script);
