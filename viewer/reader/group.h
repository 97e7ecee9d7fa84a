/* Group files, which list experiments. */
#pragma once

#include <stdbool.h>

#include "collector/base/error.h"
#include "collector/base/vector.h"

struct group_member {
	char *path; /* from the current directory */
	size_t line;
};

typedef VECTOR(struct group_member) member_list;

bool group_is_at(const char *path);
/* Call group_deinit also after an error. */
MUST_CHECK struct error *group_read(const char *path, member_list *members);
void group_deinit(member_list *members);
