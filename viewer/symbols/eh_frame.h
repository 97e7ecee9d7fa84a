/* Function bounds from unwind tables, which stripping leaves in place. */
#pragma once

#include <libelf.h>

#include "viewer/symbols/ranges.h"

/* Add a nameless range for each entry of the .eh_frame @section, as far as it can be read. */
void eh_frame_add_ranges(Elf *elf, Elf_Scn *section, code_ranges *ranges);
