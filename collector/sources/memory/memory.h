/* The sources that tell of a program's pages. */
#pragma once

#include "collector/sources/source.h"

/* `faulttrace`: every page fault, with its stack and address. */
extern const struct source_ops fault_source;
/* `addrspace`: the segments and their pages at each sample point. */
extern const struct source_ops address_space_source;
