/* MiniDebugInfo: a small ELF file of symbols, compressed with xz into .gnu_debugdata. */
#pragma once

#include <libelf.h>

#include "collector/base/buffer.h"
#include "collector/base/error.h"

struct mini_debug {
	struct buffer bytes;
	Elf *elf; /* NULL if the object has none */
};

MUST_CHECK struct error *mini_debug_init(struct mini_debug *mini, Elf *object);
void mini_debug_deinit(struct mini_debug *mini);
