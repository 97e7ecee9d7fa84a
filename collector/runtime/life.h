/* How the runtime comes into a process, and follows its threads and forks to their end. */
#pragma once

#include <stdint.h>

/* See RUNTIME_ATTACH_SYMBOL. */
const char *dwell_runtime_attach(uint64_t key);
/* The calling thread is about to exit the process or to execute a program. */
void life_report_leaving(void);
/* The runtime's own file. */
const char *life_runtime_path(void);
/* The key in the environment that the process started with, or 0. */
uint64_t life_inherited_key(void);
