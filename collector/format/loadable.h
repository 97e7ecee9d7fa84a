/* Whether a library of ours can be loaded into a program. The agent and the runtime both ask. */
#pragma once

enum loadable {
	LOADABLE, /* also a script, and a file that cannot be read */
	UNLOADABLE_32_BIT,
	UNLOADABLE_OTHER_LIBC,
	UNLOADABLE_STATIC,
	UNLOADABLE_SET_ID,
	LOADABLE_END,
};

/* Safe in a signal handler and in a child of vfork. It may change errno. */
enum loadable loadable_inspect(int fd);
/* As in "PROGRAM is statically linked"; NULL for LOADABLE. */
const char *loadable_obstacle(enum loadable verdict);
