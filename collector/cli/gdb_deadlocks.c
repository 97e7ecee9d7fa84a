/*
 * `dwell gdb-deadlocks PID` is `collector deadlocks` for a process that is not being watched:
 * one look, with no engine and no runtime, into an experiment that is removed once it is printed.
 */
#include "config.h"

#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>

#include "collector/base/install.h"
#include "collector/base/text.h"
#include "collector/cli/commands.h"
#include "collector/cli/gdb_proxy.h"
#include "collector/format/protocol.h"
#include "collector/sources/deadlock/hangs.h"
#include "collector/sources/family.h"
#include "collector/sources/word_size.h"
#include "collector/writer/store.h"

static struct error *print_report(const char *experiment)
{
	AUTO_FREE char *viewer = NULL;
	struct error *err = install_find("dwell-viewer", &viewer);
	const char *const arguments[] = { viewer, "print", "-ddetail", "all", experiment, NULL };
	int status = 0;
	pid_t pid;

	if (err)
		return err;

	posix_spawn_file_actions_t actions;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
	const int errnum =
		posix_spawn(&pid, viewer, &actions, NULL, (char *const *)arguments, environ);
	posix_spawn_file_actions_destroy(&actions);
	if (errnum)
		return error_from_errno(errnum, "cannot run %s", viewer);
	TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
	return status ? error_new("the report could not be printed") : NULL;
}

static struct error *explain(struct collection *collection)
{
	family_rescan(collection);
	hangs_look(collection);
	hangs_look(collection);

	const struct deadlock_watch watch = collection->founder->deadlocks;
	collection_close(collection, &(struct ending){ .reason = "the look was over" });
	if (collection->failure)
		return TAKE(collection->failure);
	if (watch.said_forbidden)
		return error_new("the threads of process %d may not be read",
				 collection->target.pid);
	if (watch.stored)
		return print_report(collection->path);
	printf("No threads of process %d wait for each other's mutexes or write locks, or to join.\n"
	       "Who holds a read lock, and potential deadlocks, need `collector tha deadlock`.\n",
	       collection->target.pid);
	return NULL;
}

static struct error *look(pid_t pid, const char *folder)
{
	const struct target target = { .pid = pid,
				       .started_by = "gdb",
				       .has_debugger = true,
				       .proxy = gdb_proxy_on(AGENT_PROXY_FD) };
	AUTO_FREE char *program = xasprintf("/proc/%d/exe", pid);
	AUTO_DEINIT(settings_deinit) struct settings settings;
	AUTO_DEINIT(reply_deinit) struct reply notices = { 0 };
	struct collection *collection = NULL;

	settings_init(&settings);
	settings.profile = false;
	settings.traces[TRACE_HANGS] = true;
	string_replace(&settings.follow, "off");
	string_replace(&settings.directory, folder);

	struct error *err = word_size_check(program, "the program")
				    ?: collection_create(&target, &settings, &notices, &collection);
	if (err)
		return err;
	err = explain(collection);
	collection_discard(collection);
	return err;
}

int gdb_deadlocks_main(int argc, char **argv)
{
	uint64_t pid;

	if (argc != 2 || !text_to_unsigned(argv[1], INT_MAX, &pid))
		return error_report("dwell", error_new("only Dwell's GDB extension runs this"));

	AUTO_FREE char *folder = xasprintf("%s/dwell.XXXXXX", getenv("TMPDIR") ?: "/tmp");
	AUTO(error_destroy)
	struct error *err = mkdtemp(folder) ? look((pid_t)pid, folder)
					    : error_from_errno(errno, "cannot create %s", folder);
	rmdir(folder);
	if (err)
		fprintf(stderr, "%s\n", err->message);
	return err ? EXIT_FAILURE : EXIT_SUCCESS;
}
