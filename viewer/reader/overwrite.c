#include "config.h"

#include "viewer/reader/overwrite.h"

#include <sys/stat.h>

#include "collector/base/file.h"
#include "collector/base/text.h"

static bool is_same_file(const char *path, const struct stat *other)
{
	struct stat status;

	return stat(path, &status) == 0 && status.st_dev == other->st_dev &&
	       status.st_ino == other->st_ino;
}

static bool is_inside_experiment(char *path)
{
	for (char *slash; (slash = strrchr(path, '/'));) {
		*slash = '\0';
		AUTO_FREE char *data = path_join(path, EXPERIMENT_DATA);
		if (text_ends_with(path, EXPERIMENT_SUFFIX) && access(data, F_OK) == 0)
			return true;
	}
	return false;
}

struct error *overwrite_check(const char *path, const experiment_list *loaded)
{
	AUTO_FREE char *real = realpath(path, NULL);
	struct stat status;

	if (!real || stat(real, &status) || !S_ISREG(status.st_mode))
		return NULL;
	bool is_precious = text_ends_with(real, GROUP_SUFFIX) || is_inside_experiment(real);
	vector_for_each (experiment, loaded)
		is_precious |= is_same_file((*experiment)->data_path, &status) ||
			       is_same_file((*experiment)->path, &status);
	if (is_precious)
		return error_new("will not write over %s: it belongs to an experiment", path);
	return NULL;
}
