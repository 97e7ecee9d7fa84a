/* The command that runs a .class or .jar file, and the options of -J. */
#pragma once

#include <stdbool.h>

#include "collector/base/buffer.h"
#include "collector/base/error.h"
#include "collector/base/vector.h"

struct java_command {
	const char *jvm;       /* a `java`, or the folder of a JDK; NULL to look for one */
	struct buffer options; /* separated by blanks */
	VECTOR(char *) words;
};

bool java_command_is_needed(const char *program);
/* Replaces *@program if that is such a file, or `java` when there are options. */
MUST_CHECK struct error *java_command_apply(struct java_command *command, char ***program);
void java_command_deinit(struct java_command *command);
