#include "config.h"

#include "gdbext/process.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>

#include "collector/base/clock.h"
#include "collector/base/file.h"
#include "collector/base/install.h"
#include "collector/base/vector.h"

enum {
	MAX_STATUS_SIZE = 1 << 20,
};

/* A number from /proc/@pid/status; 0 if the process has gone. */
static pid_t status_field(pid_t pid, const char *label)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/status", pid);
	AUTO_DEINIT(buffer_deinit) struct buffer status = { 0 };
	AUTO(error_destroy) struct error *err = file_read(path, MAX_STATUS_SIZE, &status);
	const char *field = err ? NULL : strstr(buffer_string(&status), label);

	return field ? (pid_t)strtol(field + strlen(label), NULL, 10) : 0;
}

bool process_is_ours(pid_t pid)
{
	return status_field(pid, "\nTracerPid:") == getpid();
}

pid_t process_parent(pid_t pid)
{
	return status_field(pid, "\nPPid:");
}

struct error *process_find_dwell(char **ret)
{
	static const char anchor;
	Dl_info plugin;

	return install_find_dwell(dladdr(&anchor, &plugin) ? plugin.dli_fname : "/", ret);
}

/* The child gets neither this thread's blocked signals nor GDB's ignored ones. */
static int spawn(char *const *argv, const int *fds, pid_t *ret)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t none, all;

	posix_spawn_file_actions_init(&actions);
	for (int i = 0; i < CHILD_FD_COUNT; i++)
		if (fds[i] >= 0)
			posix_spawn_file_actions_adddup2(&actions, fds[i], i + 1);
	for (int fd = 0; fd <= CHILD_FD_COUNT; fd++)
		if (fd == 0 || fds[fd - 1] < 0)
			posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
	sigemptyset(&none);
	sigfillset(&all);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setsigdefault(&attributes, &all);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

	const int errnum = posix_spawn(ret, argv[0], &actions, &attributes, argv, environ);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	return errnum;
}

/* While the inferior runs, GDB reaps every child. That counts as success. */
static bool wait_for(pid_t pid, int timeout_ms, int *ret_status)
{
	const uint64_t deadline = clock_now() + (uint64_t)timeout_ms * NS_PER_MS;
	const struct timespec pause = timespec_from_ns(NS_PER_MS);

	*ret_status = 0;
	while (waitpid(pid, ret_status, WNOHANG) == 0) {
		if (clock_now() > deadline)
			return false;
		nanosleep(&pause, NULL);
	}
	return true;
}

struct error *process_run_dwell(const char *const *arguments, const int fds[CHILD_FD_COUNT],
				int timeout_ms, int *ret_status)
{
	AUTO_FREE char *dwell = NULL;
	struct error *err = process_find_dwell(&dwell);
	VECTOR(char *) argv = { 0 };
	pid_t pid;

	if (err)
		return err;
	vector_push(&argv, dwell);
	for (; *arguments; arguments++)
		vector_push(&argv, (char *)*arguments);
	vector_push(&argv, NULL);

	const int errnum = spawn(argv.items, fds, &pid);
	vector_deinit(&argv);
	if (errnum)
		return error_from_errno(errnum, "cannot run %s", dwell);
	if (wait_for(pid, timeout_ms, ret_status))
		return NULL;
	kill(pid, SIGKILL);
	wait_for(pid, 1000, ret_status);
	return error_new("%s did not finish in %d s", dwell, timeout_ms / 1000);
}
