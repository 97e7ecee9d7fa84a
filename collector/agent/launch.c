#include "config.h"

#include "collector/agent/launch.h"

#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "collector/base/alloc.h"
#include "collector/base/text.h"

#define DEFAULT_PATH "/usr/local/bin:/usr/bin:/bin"

enum {
	EXEC_TIMEOUT_MS = 1000,
};

/* 0, or why @path cannot be run. */
static int check_program(const char *path)
{
	struct stat status;

	if (stat(path, &status))
		return errno;
	if (S_ISDIR(status.st_mode))
		return EISDIR;
	return access(path, X_OK) ? errno : 0;
}

static struct error *search_path(const char *name, char **ret_path)
{
	const char *variable = getenv("PATH");
	AUTO_FREE char *directories = xstrdup(variable ? variable : DEFAULT_PATH);
	char *rest = directories;

	for (const char *directory; (directory = strsep(&rest, ":"));) {
		AUTO_FREE char *path = xasprintf("%s/%s", *directory ? directory : ".", name);

		if (!check_program(path)) {
			*ret_path = TAKE(path);
			return NULL;
		}
	}

	struct error *err = check_program(name)
				    ? error_new("cannot run %s: command not found", name)
				    : error_new("cannot run %s: not in PATH; try ./%s", name, name);
	err->errnum = ENOENT;
	return err;
}

struct error *launch_find(const char *name, char **ret_path)
{
	if (!strchr(name, '/'))
		return search_path(name, ret_path);

	const int errnum = check_program(name);
	if (errnum)
		return error_from_errno(errnum, "cannot run %s", name);
	*ret_path = xstrdup(name);
	return NULL;
}

static void set_variable(char *assignment)
{
	const char *name = strsep(&assignment, "=");
	const char *separator = text_equal(name, "LD_PRELOAD")		? ":"
				: text_equal(name, "JAVA_TOOL_OPTIONS") ? " "
									: NULL;
	const char *earlier = separator ? getenv(name) : NULL;
	AUTO_FREE char *value = earlier && *earlier
					? xasprintf("%s%s%s", earlier, separator, assignment)
					: xstrdup(assignment ? assignment : "");

	setenv(name, value, 1);
}

bool launch_set_environment(int fd)
{
	AUTO_DEINIT(buffer_deinit) struct buffer assignment = { 0 };
	uint8_t byte;

	while (TEMP_FAILURE_RETRY(read(fd, &byte, 1)) == 1) {
		if (byte) {
			buffer_append_byte(&assignment, byte);
			continue;
		}
		if (!assignment.size)
			return true;
		set_variable(buffer_string(&assignment));
		assignment.size = 0;
	}
	return false;
}

static _Noreturn void run_child(int gate, const char *path, char *const *arguments)
{
	if (launch_set_environment(gate)) {
		/* execvp, as a shell does, also runs a script that has no #! line. */
		execvp(path, arguments);

		const int errnum = errno;
		send(gate, &errnum, sizeof(errnum), MSG_NOSIGNAL);
	}
	_exit(EXIT_FAILURE);
}

struct error *launch_prepare(struct launch *launch, const char *path, char *const *arguments)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return error_from_errno(errno, "cannot start %s", arguments[0]);

	AUTO_CLOSE int ours = ends[0], theirs = ends[1];
	const pid_t pid = fork();
	if (pid < 0)
		return error_from_errno(errno, "cannot start %s", arguments[0]);
	if (pid == 0) {
		close(ours);
		run_child(theirs, path, arguments);
	}
	*launch = (struct launch){ .pid = pid, .gate = take_fd(&ours), .program = arguments[0] };
	return NULL;
}

struct error *launch_release(struct launch *launch, const struct buffer *environment)
{
	AUTO_CLOSE int gate = take_fd(&launch->gate);
	int errnum;

	if (environment && environment->size)
		send(gate, environment->data, environment->size, MSG_NOSIGNAL);
	send(gate, "", 1, MSG_NOSIGNAL);
	/* A traced child that gets a signal now waits for the agent, so this wait must end. */
	if (poll(&(struct pollfd){ .fd = gate, .events = POLLIN }, 1, EXEC_TIMEOUT_MS) == 0)
		return NULL;
	if (TEMP_FAILURE_RETRY(read(gate, &errnum, sizeof(errnum))) != sizeof(errnum))
		return NULL;
	return error_from_errno(errnum, "cannot run %s%s", launch->program,
				errnum == ENOENT ? " (its interpreter is missing)" : "");
}

void launch_abandon(struct launch *launch)
{
	close_and_reset(&launch->gate);
	TEMP_FAILURE_RETRY(waitpid(launch->pid, NULL, 0));
}
