#include "config.h"

#include "gdbext/launch.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "gdbext/process.h"

enum {
	MAX_CHILDREN_SIZE = 1 << 20,
	MAX_SUBSHELLS = 3,
};

/* The kernel picks an abstract name, so there is no file to clash with or to leave behind. */
static struct error *start_listening(struct launcher *launcher)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	socklen_t size = sizeof(address);
	AUTO_FREE char *dwell = NULL;
	struct buffer command = { 0 };
	struct error *err = process_find_dwell(&dwell);

	if (err)
		return err;
	if (strchr(dwell, '\n'))
		return error_new("GDB cannot run %s: its path holds a line break", dwell);

	AUTO_CLOSE int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (fd < 0 || bind(fd, (struct sockaddr *)&address, sizeof(address.sun_family)) ||
	    listen(fd, SOMAXCONN) || getsockname(fd, (struct sockaddr *)&address, &size))
		return error_from_errno(errno, "cannot create a socket for new runs");
	text_append_shell_word(&command, dwell);
	buffer_printf(&command, " gdb-launch %s", address.sun_path + 1);
	launcher->command = buffer_take_string(&command);
	launcher->listener = take_fd(&fd);
	return NULL;
}

/* Whether @wrapper is `env NAME=VALUE...`, with nothing that could make other words. */
static bool only_sets_variables(const char *wrapper)
{
	AUTO_DEINIT(words_deinit) struct words words = { 0 };

	if (!text_starts_with(wrapper, "env ") || strpbrk(wrapper, "`(;&|<>"))
		return false;
	words_split(&words, wrapper + strlen("env "));
	vector_for_each (word, &words.list)
		if (!strchr(*word, '=') || strchr("-/", **word))
			return false;
	return true;
}

static char *shell_prefix(const struct launcher *launcher)
{
	return xasprintf("; eval \"$(%s)\"; exec ", launcher->command);
}

static const char *users_wrapper(const struct launcher *launcher, const char *present)
{
	AUTO_FREE char *prefix = shell_prefix(launcher);

	if (text_starts_with(present, prefix))
		return present + strlen(prefix);
	if (!text_starts_with(present, launcher->command))
		return present;
	present += strlen(launcher->command);
	return present + strspn(present, " ");
}

/*
 * GDB has the shell run `exec WRAPPER PROGRAM`, and allows for exactly one exec by the wrapper.
 * Ours can do the work of a plain `env`, and then adds to an LD_PRELOAD that is set there. Ahead
 * of any other wrapper it runs in a command substitution.
 */
static char *wrapper_with(struct launcher *launcher, const char *users)
{
	AUTO_FREE char *prefix = shell_prefix(launcher);

	launcher->precedes_wrapper = *users && !only_sets_variables(users);
	if (launcher->precedes_wrapper)
		return xasprintf("%s%s", prefix, users);
	return xasprintf("%s%s%s", launcher->command, *users ? " " : "", users);
}

struct error *launcher_arm(struct launcher *launcher, bool armed, const struct request *request,
			   struct buffer *script)
{
	if (!launcher->command) {
		struct error *err = armed ? start_listening(launcher) : NULL;
		if (!launcher->command)
			return err;
	}

	const bool was_watching = launcher->watching;
	launcher->watching = armed && !request->startup_with_shell;
	while (launcher->watching && !was_watching && launcher_find_new_run(launcher))
		continue;

	const char *users = users_wrapper(launcher, request->exec_wrapper);
	AUTO_FREE char *wrapper = armed && request->startup_with_shell
					  ? wrapper_with(launcher, users)
					  : xstrdup(users);
	if (text_equal(wrapper, request->exec_wrapper))
		return NULL;
	buffer_printf(script, "%sset exec-wrapper %s\n", *wrapper ? "" : "un", wrapper);
	return NULL;
}

pid_t launcher_accept(struct launcher *launcher, int *ret_connection)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);

	*ret_connection = accept4(launcher->listener, NULL, NULL, SOCK_CLOEXEC);
	if (*ret_connection < 0 ||
	    getsockopt(*ret_connection, SOL_SOCKET, SO_PEERCRED, &peer, &size))
		return 0;

	/* Anyone may connect. Only GDB's own inferior, or its subshell, is listened to. */
	pid_t pid = peer.pid;
	for (int i = 0; i <= MAX_SUBSHELLS && pid; i++) {
		const pid_t parent = process_parent(pid);

		if (parent == getpid())
			return process_is_ours(pid) ? pid : 0;
		pid = parent;
	}
	return 0;
}

void launcher_release(int connection, enum launch_answer verdict, const struct buffer *environment)
{
	AUTO_DEINIT(buffer_deinit) struct buffer answer = { 0 };

	buffer_append_byte(&answer, (uint8_t)verdict);
	buffer_append(&answer, environment->data, environment->size);
	buffer_append_byte(&answer, '\0');
	send(connection, answer.data, answer.size, MSG_DONTWAIT | MSG_NOSIGNAL);
}

/* Until then it is a copy of GDB, which also traces such copies to probe the kernel. */
static bool has_executed(pid_t pid)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/exe", pid);
	struct stat theirs, ours;

	return !stat(path, &theirs) && !stat("/proc/self/exe", &ours) &&
	       (theirs.st_dev != ours.st_dev || theirs.st_ino != ours.st_ino);
}

static bool was_seen(const struct launcher *launcher, pid_t pid)
{
	vector_for_each (seen, &launcher->seen)
		if (*seen == pid)
			return true;
	return false;
}

pid_t launcher_find_new_run(struct launcher *launcher)
{
	AUTO_FREE char *path = xasprintf("/proc/self/task/%d/children", getpid());
	AUTO_DEINIT(buffer_deinit) struct buffer children = { 0 };
	AUTO(error_destroy) struct error *err = file_read(path, MAX_CHILDREN_SIZE, &children);
	char *next = buffer_string(&children);

	if (!*next)
		launcher->seen.count = 0;
	for (pid_t pid; (pid = (pid_t)strtol(next, &next, 10)) > 0;) {
		if (!was_seen(launcher, pid) && process_is_ours(pid) && has_executed(pid)) {
			vector_push(&launcher->seen, pid);
			return pid;
		}
	}
	return 0;
}
