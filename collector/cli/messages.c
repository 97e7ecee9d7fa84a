#include "config.h"

#include "collector/cli/messages.h"

#include <fcntl.h>

#include <stdio.h>
#include <string.h>

void messages_show(struct reply *reply, const char *program, int output_fd, int warning_fd)
{
	if (reply->output.size)
		dprintf(output_fd, "%s", buffer_string(&reply->output));

	char *rest = buffer_string(&reply->warnings);
	for (const char *line; (line = strsep(&rest, "\n")) && *line;)
		dprintf(warning_fd, "%s: warning: %s\n", program, line);
	reply->output.size = reply->warnings.size = 0;
}

/* Or their numbers would come to mean data files. The program still finds them closed. */
void messages_fill_closed_streams(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR | O_CLOEXEC) != fd)
			return;
}

struct error *messages_open(const char *file, int *ret)
{
	*ret = file ? open(file, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)
		    : fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	return file && *ret < 0 ? error_from_errno(errno, "-O: cannot open %s", file) : NULL;
}
