/* How stacks that pass through a language's runtime are shown. Others are the same in each mode. */
#pragma once

#include "collector/base/error.h"

enum view_mode {
	VIEW_USER,    /* as the program's source has them */
	VIEW_EXPERT,  /* the same, with the work of the runtime and the compiler's own functions */
	VIEW_MACHINE, /* the frames that were on the thread's stack */
	VIEW_MODE_COUNT,
};

extern const char *const view_mode_names[VIEW_MODE_COUNT];

/* Case is ignored. */
MUST_CHECK struct error *view_mode_parse(const char *word, enum view_mode *ret);
