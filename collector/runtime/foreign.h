/*
 * The 32-bit programs that this one starts. They cannot take the runtime, and their loader would
 * complain of it on standard error. All of this is safe in a child of vfork.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

bool foreign_is_open_file(int fd);
/* With @searches, @file is found as by execvp. */
bool foreign_is_program(const char *file, bool searches);
/* Tell the agent that process @pid, or this one if it is 0, runs @file. */
void foreign_report(pid_t pid, const char *file);
