/* The hidden commands that GDB's plugin runs. */
#include "config.h"

#include "collector/cli/commands.h"

#include <poll.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "collector/agent/launch.h"
#include "collector/base/text.h"
#include "collector/base/vector.h"
#include "collector/format/protocol.h"
#include "collector/sources/link/program.h"
#include "collector/sources/word_size.h"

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
	closefrom(AGENT_PROXY_FD + 1);

	/* By its real name, so that `ps` shows one. */
	AUTO_FREE char *dwell = realpath("/proc/self/exe", NULL);
	if (dwell)
		execl(dwell, dwell, "agent", argv[1], argv[1] ? argv[2] : NULL, NULL);
	return EXIT_FAILURE;
}

/* Also sets the variables that the agent asks for. */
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
	if (recv(fd, ret_answer, 1, MSG_DONTWAIT) != 1 ||
	    (*ret_answer != LAUNCH_REFUSED && !launch_set_environment(fd)))
		return error_new("GDB does not answer");
	return NULL;
}

/* @program is empty if it is not known. */
static bool may_run(const char *socket_name, const char *program)
{
	char answer = LAUNCH_PROCEED;

	error_report("dwell",
		     error_wrap(ask_plugin(socket_name, &answer), "this run is not recorded"));

	const bool is_traced = answer == LAUNCH_TRACED || answer == LAUNCH_HEAP_TRACED;
	const char *obstacle = is_traced ? program_obstacle(program) : NULL;
	if (obstacle)
		error_report("dwell",
			     error_new("cannot trace %s: it %s; to run it, switch heaptrace, "
				       "synctrace, iotrace, fpetrace and tha off",
				       program, obstacle));
	else if (answer == LAUNCH_HEAP_TRACED && (obstacle = program_heap_obstacle(program)))
		error_report("dwell",
			     error_new("cannot trace %s: it %s; to run it, switch heaptrace off",
				       program, obstacle));
	return answer != LAUNCH_REFUSED && !obstacle;
}

/* Print commands for the shell, which goes on to execute the user's wrapper. */
static int launch_through_shell(const char *socket_name)
{
	AUTO_DEINIT(buffer_deinit) struct buffer commands = { 0 };
	VECTOR(const char *) inherited = { 0 };

	for (char **variable = environ; *variable; variable++)
		vector_push(&inherited, *variable);
	if (!may_run(socket_name, ""))
		buffer_append_string(&commands, "exit 1\n");
	/* setenv replaces an entry where it stands, or adds one at the end. */
	for (size_t i = 0; environ[i]; i++) {
		if (i < inherited.count && environ[i] == inherited.items[i])
			continue;
		buffer_append_string(&commands, "export ");
		text_append_shell_word(&commands, environ[i]);
		buffer_append_byte(&commands, '\n');
	}
	vector_deinit(&inherited);
	return fputs(buffer_string(&commands), stdout) < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

/*
 * `dwell gdb-launch SOCKET [[env NAME=VALUE...] PROGRAM ARGUMENT...]` is GDB's exec-wrapper.
 * GDB names the program by an absolute path. See gdbext/launch.c for the three forms.
 */
int gdb_launch_main(int argc, char **argv)
{
	if (argc < 2)
		return error_report("dwell", error_new("only GDB runs gdb-launch"));
	if (argc == 2)
		return launch_through_shell(argv[1]);

	char **program = argv + 2;
	if (text_equal(*program, "env") && program[1])
		for (program++; program[1] && **program != '/' && strchr(*program, '='); program++)
			putenv(*program);

	AUTO(error_destroy) struct error *unfit = word_size_check(*program, *program);
	if (unfit)
		return error_report(
			"dwell", error_new("%s; to run it, use collector disable", unfit->message));
	if (!may_run(argv[1], *program))
		return EXIT_FAILURE;
	execv(*program, program);
	error_report("dwell", error_from_errno(errno, "cannot run %s", *program));
	return STATUS_CANNOT_EXECUTE;
}
