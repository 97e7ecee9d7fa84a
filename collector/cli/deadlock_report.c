#include "config.h"

#include "collector/cli/deadlock_report.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include "collector/base/install.h"

/* 0 on a machine that has only the recorder. */
static pid_t start_viewer(const char *experiment, int fd)
{
	AUTO_FREE char *viewer = NULL;
	AUTO(error_destroy) struct error *err = install_find("dwell-viewer", &viewer);
	posix_spawn_file_actions_t actions;
	pid_t pid;

	if (err)
		return 0;

	const char *const arguments[] = { viewer,     "print", "-limit",   "5",
					  "-ddetail", "all",   experiment, NULL };
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, fd, STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
	if (posix_spawn(&pid, viewer, &actions, NULL, (char *const *)arguments, environ))
		pid = 0;
	posix_spawn_file_actions_destroy(&actions);
	return pid;
}

void deadlock_report_serve(struct deadlock_report *report, struct agent *agent, int fd)
{
	if (report->viewer && waitpid(report->viewer, NULL, WNOHANG))
		report->viewer = 0;
	if (report->viewer || !agent->recorder)
		return;

	const uint64_t *counts = recorder_collection(agent->recorder)->deadlock_counts;
	if (counts[DEADLOCK_ACTUAL] + counts[DEADLOCK_SUSPECTED] == report->shown)
		return;
	report->shown = counts[DEADLOCK_ACTUAL] + counts[DEADLOCK_SUSPECTED];
	recorder_flush(agent->recorder);
	if (report->shown)
		report->viewer = start_viewer(agent->experiment, fd);
}

void deadlock_report_finish(struct deadlock_report *report)
{
	if (report->viewer)
		TEMP_FAILURE_RETRY(waitpid(report->viewer, NULL, 0));
	report->viewer = 0;
}
