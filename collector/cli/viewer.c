/* Reports live in a program of their own, so that recording installs without their libraries. */
#include "config.h"

#include <unistd.h>

#include "collector/base/alloc.h"
#include "collector/base/install.h"
#include "collector/cli/commands.h"

int viewer_main(int argc, char **argv)
{
	AUTO_FREE char *viewer = NULL;
	struct error *err = install_find("dwell-viewer", &viewer);

	if (err)
		return error_report("dwell", err);

	AUTO_FREE char **arguments = xcalloc((size_t)argc + 2, sizeof(*arguments));
	arguments[0] = viewer;
	for (int i = 0; i < argc; i++)
		arguments[i + 1] = argv[i];
	execv(viewer, arguments);
	return error_report("dwell", error_from_errno(errno, "cannot run %s", viewer));
}
