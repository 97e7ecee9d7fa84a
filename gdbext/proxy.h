/*
 * Under Yama only the tracer may read a process, so the plugin does it for an agent, and only for
 * processes that this GDB traces. Each agent is served by a thread of its own, which takes no lock
 * and so answers whatever GDB and the rest of the plugin are waiting for.
 */
#pragma once

#include "collector/base/error.h"

/* The thread has the caller's signal mask, and ends when @ret_socket, the agent's end, closes. */
MUST_CHECK struct error *proxy_start(int *ret_socket);
