/* Function bounds from unwind tables, which stripping leaves in place. */
#pragma once

#include <libelf.h>

#include "viewer/symbols/ranges.h"

/* Add a nameless range for each entry of .eh_frame, as far as it can be read. */
void eh_frame_add_ranges(Elf *elf, code_ranges *ranges);
