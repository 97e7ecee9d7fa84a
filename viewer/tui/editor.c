#include "config.h"

#include "viewer/tui/editor.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "collector/base/alloc.h"
#include "collector/base/text.h"
#include "viewer/tui/terminal.h"

static const char *setting(const char *name)
{
	const char *value = getenv(name);

	return value && *value ? value : NULL;
}

struct error *editor_open(const char *path, uint32_t line)
{
	const char *editor = setting("VISUAL") ?: setting("EDITOR") ?: "vi";
	/* A path that starts with - or + would be an option or a command to the editor. */
	AUTO_FREE char *operand = xasprintf("%s%s", *path == '/' ? "" : "./", path);
	AUTO_DEINIT(buffer_deinit) struct buffer command = { 0 };

	if (access(path, R_OK) != 0)
		return error_from_errno(errno, "cannot edit %s", path);
	/* The setting is shell code, as it is to git, so it may have options. */
	buffer_printf(&command, "%s +%" PRIu32 " ", editor, line);
	text_append_shell_word(&command, operand);
	terminal_lend();
	/* It leaves Ctrl-C to the editor. NOLINTNEXTLINE(cert-env33-c) */
	const int status = system(buffer_string(&command));
	const int errnum = errno;
	terminal_take_back();
	if (status < 0)
		return error_from_errno(errnum, "cannot run %s", editor);
	if (WIFEXITED(status) && WEXITSTATUS(status))
		return error_new("%s ended with status %d; VISUAL or EDITOR names the editor",
				 editor, WEXITSTATUS(status));
	return NULL;
}
