/* An ELF file that is open for reading, and what identifies it. All zeroes is no file. */
#pragma once

#include <gelf.h>
#include <stdbool.h>
#include <sys/stat.h>

#include "collector/base/error.h"

struct elf_file {
	Elf *elf;
	char *path;
	struct stat status;
};

/* @flags are added to those of open(2). No descriptor stays open. */
MUST_CHECK struct error *elf_file_init(struct elf_file *file, const char *path, int flags);
void elf_file_deinit(struct elf_file *file);

/* @wanted is in hexadecimal. */
bool elf_has_build_id(Elf *elf, const char *wanted);
/* The section called @name, if it has contents. */
Elf_Scn *elf_section_named(Elf *elf, const char *name);
bool elf_has_dwarf(Elf *elf);
