#include "config.h"

#include "collector/cli/messages.h"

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
