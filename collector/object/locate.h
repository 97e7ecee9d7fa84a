/* Finds the bytes behind a mapping. Each function returns a descriptor, or -1. */
#pragma once

#include "collector/object/address_space.h"

/* The very file that is mapped, never another that has taken its @path. */
int locate_file(pid_t pid, const struct mapping_report *report, const char *path);
/* A memfd with the loaded segments of a 64-bit object, copied from the process. */
int locate_in_memory(pid_t pid, const struct mapping_report *report);
/* A memfd with the vDSO that the kernel gives to every 64-bit process. */
int locate_vdso(void);
