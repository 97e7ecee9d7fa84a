/* Whether this user may profile the kernel. Each error gives the cause and the way forward. */
#pragma once

#include <stdbool.h>

#include "collector/base/error.h"

/* NULL if samples may be taken in the kernel, and its symbols show their addresses. It is quick. */
MUST_CHECK struct error *kernel_rights_check(void);
/* Why /proc/kallsyms shows only zeroes. */
ERROR_RESULT struct error *kernel_rights_hidden_symbols(void);
/* The same check, with the way forward for one who is about to sample every CPU. */
MUST_CHECK struct error *kernel_rights_check_machine(void);
/* What EACCES from perf means for samples in the kernel, or of the whole machine. */
ERROR_RESULT struct error *kernel_rights_denied(bool is_machine);
