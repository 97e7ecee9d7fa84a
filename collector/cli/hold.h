/* What `dwell collect` does around the program's exec, for -x, -l and -y. */
#pragma once

#include "collector/agent/launch.h"
#include "collector/control/control.h"

/* Before launch_prepare: the program at @path is not to die of a control signal. */
void hold_shield(const struct settings *settings, const char *path, struct reply *warnings);
/* Before launch_prepare: any debugger of this user may attach to the program, despite Yama. */
void hold_admit_debuggers(void);

/* As launch_release, but the program is left stopped at its first instruction, and not traced. */
MUST_CHECK struct error *hold_release(struct launch *launch, const struct buffer *environment,
				      struct reply *notices);
