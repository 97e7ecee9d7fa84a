/* Whether this user may profile the kernel. Each error gives the cause and the way forward. */
#pragma once

#include "collector/base/error.h"

/* NULL if samples may be taken in the kernel, and its symbols show their addresses. It is quick. */
MUST_CHECK struct error *kernel_rights_check(void);
/* Why /proc/kallsyms shows only zeroes. */
ERROR_RESULT struct error *kernel_rights_hidden_symbols(void);
