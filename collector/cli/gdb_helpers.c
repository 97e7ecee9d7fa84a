/* The hidden commands that GDB's plugin runs. */
#include "config.h"

#include "collector/cli/commands.h"

#include <poll.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "collector/base/error.h"
#include "collector/format/protocol.h"

enum {
	LAUNCH_TIMEOUT_MS = 120000, /* longer than the plugin waits for agents */
	STATUS_CANNOT_EXECUTE = 126,
};

/* `dwell gdb-agent ARGUMENT...` is `dwell agent`, out of reach of GDB's waits and terminal. */
int gdb_agent_main(int argc UNUSED, char **argv)
{
	const pid_t child = fork();

	if (child)
		_exit(child < 0 ? EXIT_FAILURE : EXIT_SUCCESS);
	setsid();
	closefrom(AGENT_CHANNEL_FD + 1);

	/* By its real name, so that `ps` shows one. */
	AUTO_FREE char *dwell = realpath("/proc/self/exe", NULL);
	if (dwell)
		execl(dwell, dwell, "agent", argv[1], argv[1] ? argv[2] : NULL, NULL);
	return EXIT_FAILURE;
}

static struct error *ask_plugin(const char *name, char *ret_answer)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	const size_t length = strnlen(name, sizeof(address.sun_path) - 1);
	AUTO_CLOSE int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

	memcpy(address.sun_path + 1, name, length);
	if (fd < 0 || connect(fd, (struct sockaddr *)&address,
			      (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length)))
		return error_from_errno(errno, "cannot reach GDB");

	struct pollfd answer = { .fd = fd, .events = POLLIN };
	while (poll(&answer, 1, LAUNCH_TIMEOUT_MS) < 0 && errno == EINTR)
		continue;
	if (recv(fd, ret_answer, 1, MSG_DONTWAIT) != 1)
		return error_new("GDB does not answer");
	return NULL;
}

/*
 * `dwell gdb-launch SOCKET [PROGRAM ARGUMENT...]` is GDB's exec-wrapper. Without a program it is
 * a command substitution in front of the user's wrapper, where it can only print a word.
 */
int gdb_launch_main(int argc, char **argv)
{
	char answer = LAUNCH_PROCEED;

	if (argc < 2)
		return error_report("dwell", error_new("only GDB runs gdb-launch"));
	error_report("dwell", error_wrap(ask_plugin(argv[1], &answer), "this run is not recorded"));
	if (answer == LAUNCH_REFUSED) {
		if (argc == 2)
			puts("false");
		return EXIT_FAILURE;
	}
	if (argc == 2)
		return EXIT_SUCCESS;
	execv(argv[2], argv + 2);
	error_report("dwell", error_from_errno(errno, "cannot run %s", argv[2]));
	return STATUS_CANNOT_EXECUTE;
}
