#include "config.h"

#include "viewer/analysis/view_mode.h"

#include <strings.h>

const char *const view_mode_names[VIEW_MODE_COUNT] = {
	[VIEW_USER] = "user",
	[VIEW_EXPERT] = "expert",
	[VIEW_MACHINE] = "machine",
};

struct error *view_mode_parse(const char *word, enum view_mode *ret)
{
	for (enum view_mode mode = 0; mode < VIEW_MODE_COUNT; mode++) {
		if (strcasecmp(word, view_mode_names[mode]) == 0) {
			*ret = mode;
			return NULL;
		}
	}
	return error_new("'%s' is not a view mode; give user, expert or machine", word);
}
