/* The agent's side of gdbext/proxy.h. For one thread of a process. */
#pragma once

#include "collector/sources/access.h"

/*
 * Ask through @socket from now on. A call that fails sets errno, to ETIMEDOUT if GDB is too slow.
 * While GDB is suspended, only the first read waits for it.
 */
const struct access_proxy *gdb_proxy_on(int socket);
