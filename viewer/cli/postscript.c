#include "config.h"

#include "viewer/cli/postscript.h"

#include <errno.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

struct error *postscript_from_dot(FILE *graph)
{
	/* Within the margins of both A4 and Letter. */
	static const char *const arguments[] = { "dot", "-Tps", "-Gsize=7.2,10", NULL };
	posix_spawn_file_actions_t actions;
	int status;
	pid_t child;

	if (fflush(graph) || ferror(graph) || lseek(fileno(graph), 0, SEEK_SET))
		return error_from_errno(errno, "cannot write a temporary file");
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, fileno(graph), STDIN_FILENO);
	status = posix_spawnp(&child, arguments[0], &actions, NULL, (char **)arguments, environ);
	posix_spawn_file_actions_destroy(&actions);
	if (status)
		return error_from_errno(status,
					"cannot run Graphviz's dot (-dot prints its input)");
	while (waitpid(child, &status, 0) < 0)
		if (errno != EINTR)
			return error_from_errno(errno, "cannot wait for dot");
	return status ? error_new("Graphviz's dot failed") : NULL;
}
