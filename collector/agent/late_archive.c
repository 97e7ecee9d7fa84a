#include "config.h"

#include "collector/agent/late_archive.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "collector/base/file.h"
#include "collector/base/install.h"
#include "collector/base/text.h"

#define DEBUG_PATH "DWELL_DEBUG_PATH"

enum {
	MAX_MESSAGES_SIZE = 16 << 20,
	MAX_WARNINGS = 10,
};

/* Closing must not wait for a server. A target that lives on may see debug files that we do not. */
static char **viewer_environment(pid_t target, char **ret_own)
{
	const char *folders = getenv(DEBUG_PATH);
	VECTOR(char *) variables = { 0 };

	*ret_own = xasprintf(DEBUG_PATH "=%s:/proc/%d/root/usr/lib/debug:/proc/%d/root",
			     folders ? folders : "", target, target);
	vector_push(&variables, *ret_own);
	for (char **variable = environ; *variable; variable++)
		if (!text_starts_with(*variable, DEBUG_PATH "=") &&
		    !text_starts_with(*variable, "DEBUGINFOD_URLS="))
			vector_push(&variables, *variable);
	vector_push(&variables, NULL);
	return variables.items;
}

static struct error *run_viewer(const char *const *arguments, pid_t target, int messages)
{
	AUTO_FREE char *own = NULL;
	AUTO_FREE char **environment = viewer_environment(target, &own);
	posix_spawn_file_actions_t actions;
	int status = 0;
	pid_t pid;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, messages, STDERR_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
	const int errnum = posix_spawn(&pid, arguments[0], &actions, NULL, (char *const *)arguments,
				       environment);
	posix_spawn_file_actions_destroy(&actions);
	if (errnum)
		return error_from_errno(errnum, "cannot run %s", arguments[0]);
	TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
	return WIFSIGNALED(status) ? error_new("the viewer died: %s", strsignal(WTERMSIG(status)))
				   : NULL;
}

static const char *after_prefix(const char *text, const char *prefix)
{
	return text_starts_with(text, prefix) ? text + strlen(prefix) : text;
}

static void pass_on(int messages, struct reply *reply)
{
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };
	size_t count = 0;

	lseek(messages, 0, SEEK_SET);
	error_destroy(file_read_fd(messages, "messages", MAX_MESSAGES_SIZE, &text));
	char *rest = buffer_string(&text);
	for (const char *line; (line = strtok_r(rest, "\n", &rest));)
		if (count++ < MAX_WARNINGS)
			reply_warn(
				reply, "%s",
				after_prefix(after_prefix(line, "dwell archive: "), "warning: "));
	if (count > MAX_WARNINGS)
		reply_warn(reply, "`dwell archive -s all` lists %zu more", count - MAX_WARNINGS);
}

void late_archive(const struct collection *collection, struct reply *reply)
{
	const enum archive_mode mode = collection->settings.archive;
	const char *sources = mode == ARCHIVE_ALL_SOURCES    ? "all"
			      : mode == ARCHIVE_USED_SOURCES ? "used"
							     : "no";
	AUTO_FREE char *viewer = NULL;

	if (mode == ARCHIVE_OFF)
		return;
	AUTO(error_destroy) struct error *err = install_find("dwell-viewer", &viewer);
	/* A server that has the recorder alone is not nagged at every recording. */
	if (err && mode == ARCHIVE_USED)
		return;

	const char *const arguments[] = {
		viewer, "archive", "-s", sources, collection->path, NULL
	};
	AUTO_CLOSE int messages = memfd_create("dwell-messages", MFD_CLOEXEC);
	if (!err)
		err = run_viewer(arguments, collection->target.pid, messages);
	pass_on(messages, reply);
	if (err)
		reply_warn(reply,
			   "debug files and sources are not archived: %s; `dwell archive -s %s` "
			   "can add them later",
			   err->message, sources);
}
