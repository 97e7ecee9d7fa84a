#include "config.h"

#include "collector/base/install.h"

#include "collector/base/alloc.h"
#include "collector/base/file.h"

struct error *install_find(const char *name, char **ret)
{
	AUTO_FREE char *program = realpath("/proc/self/exe", NULL);
	AUTO_FREE char *here = path_directory(program ? program : DWELL_BINDIR "/dwell");
	AUTO_FREE char *moved = path_join(here, "../lib/dwell");
	const char *const directories[] = { here, moved, DWELL_PRIVATEDIR };

	for (size_t i = 0; i < ARRAY_SIZE(directories); i++) {
		AUTO_FREE char *candidate = path_join(directories[i], name);

		*ret = realpath(candidate, NULL);
		if (*ret)
			return NULL;
	}
	return error_new("%s is not installed in %s", name, DWELL_PRIVATEDIR);
}

struct error *install_find_dwell(const char *path, char **ret)
{
	/* In a build tree, an installed tree wherever it now is, and an unusual layout. */
	static const char *const places[] = { "dwell", "../../bin/dwell", DWELL_BINDIR "/dwell" };
	AUTO_FREE char *here = path_directory(path);

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		AUTO_FREE char *candidate = path_join(here, places[i]);

		*ret = realpath(candidate, NULL);
		if (*ret)
			return NULL;
	}
	return error_new("dwell is not installed in %s", DWELL_BINDIR);
}
