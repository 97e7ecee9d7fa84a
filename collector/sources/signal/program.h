/* Whether a program can take the runtime. */
#pragma once

/* NULL, or what the program at @path is that keeps the runtime out, as in "is set-user-ID". */
const char *program_obstacle(const char *path);
