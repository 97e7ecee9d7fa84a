#include "config.h"

#include "viewer/cli/recording.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "collector/base/file.h"
#include "collector/base/install.h"
#include "collector/base/text.h"

enum {
	MAX_MESSAGES_SIZE = 16 << 20
};

/*
 * In a session of its own, so that no signal of the terminal's stops a tracer. The first of
 * @arguments, which end in NULL, is only a name. @input may be -1.
 */
static struct error *spawn_dwell(const char *const *arguments, int input, int messages, pid_t *ret)
{
	AUTO_FREE char *self = realpath("/proc/self/exe", NULL), *dwell = NULL;
	struct error *err = install_find_dwell(self ?: "/", &dwell);
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;

	if (err)
		return err;
	signal(SIGCHLD, SIG_DFL); /* or its status would be lost */
	posix_spawn_file_actions_init(&actions);
	if (input >= 0)
		posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, messages, STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, messages, STDERR_FILENO);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);

	const int errnum =
		posix_spawn(ret, dwell, &actions, &attributes, (char *const *)arguments, environ);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	return errnum ? error_from_errno(errnum, "cannot run %s", dwell) : NULL;
}

/* Returns its status. */
static int await_dwell(pid_t pid, int messages, struct buffer *said)
{
	int status = 0;

	while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
		continue;
	lseek(messages, 0, SEEK_SET);
	error_destroy(file_read_fd(messages, "messages", MAX_MESSAGES_SIZE, said));
	if (WIFSIGNALED(status))
		buffer_printf(said, "dwell: the collector has died: %s\n",
			      strsignal(WTERMSIG(status)));
	return status;
}

struct error *recording_start(const text_list *options, struct recording *ret)
{
	AUTO_CLOSE int messages = memfd_create("dwell", MFD_CLOEXEC);
	text_list arguments = { 0 };
	char name[PATH_MAX];
	int ends[2];

	if (messages < 0 || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return error_from_errno(errno, "cannot start the collector");
	AUTO_CLOSE int ours = ends[0];
	vector_push(&arguments, "dwell");
	vector_push(&arguments, "view-collect");
	vector_for_each (option, options)
		vector_push(&arguments, *option);
	vector_push(&arguments, NULL);

	struct error *err = spawn_dwell(arguments.items, ends[1], messages, &ret->pid);
	vector_deinit(&arguments);
	close(ends[1]);
	if (err)
		return err;

	const ssize_t size = TEMP_FAILURE_RETRY(recv(ours, name, sizeof(name), 0));
	ret->experiment = size > 0 ? xstrndup(name, (size_t)size) : NULL;
	ret->lifeline = take_fd(&ours);
	ret->messages = take_fd(&messages);
	return NULL;
}

static void only_interrupt(int number UNUSED)
{
}

void recording_await_end(const struct recording *recording)
{
	const struct sigaction action = { .sa_handler = only_interrupt };
	struct pollfd end = { recording->lifeline, POLLIN, 0 };
	struct sigaction before;

	sigaction(SIGINT, &action, &before);
	poll(&end, 1, -1);
	sigaction(SIGINT, &before, NULL);
}

struct error *recording_finish(struct recording *recording)
{
	AUTO_DEINIT(buffer_deinit) struct buffer said = { 0 };

	if (!recording->pid)
		return NULL;
	close(recording->lifeline);
	recording->status = await_dwell(recording->pid, recording->messages, &said);
	close(recording->messages);
	recording->pid = 0;
	fputs(buffer_string(&said), stderr);
	return recording->status ? error_new("%s", "") : NULL;
}

struct error *recording_control(const char *experiment, const char *subcommand, const char *word)
{
	AUTO_DEINIT(buffer_deinit) struct buffer said = { 0 };
	AUTO_CLOSE int messages = memfd_create("dwell", MFD_CLOEXEC);
	/* A name of digits would be taken for a process. */
	AUTO_FREE char *path = xasprintf("%s%s", *experiment == '/' ? "" : "./", experiment);
	pid_t pid;

	if (messages < 0)
		return error_from_errno(errno, "cannot run dwell ctl");

	struct error *err =
		spawn_dwell((const char *[]){ "dwell", "ctl", path, subcommand, word, NULL }, -1,
			    messages, &pid);
	if (err || await_dwell(pid, messages, &said) == 0)
		return err;
	return error_new("%s", buffer_string(&said));
}
