/* Reads ELF files with pread, never through a mapping: a file may shrink while we hold it. */
#pragma once

#include <gelf.h>
#include <stdbool.h>

#include "collector/base/cleanup.h"
#include "collector/object/object.h"

DEFINE_AUTO(Elf, elf_end)

/* NULL unless @fd holds an ELF file. */
Elf *elf_file_open(int fd);
/* The first section of that name that has contents in the file, or NULL. @elf may be NULL. */
Elf_Scn *elf_file_section(Elf *elf, const char *name, GElf_Shdr *ret_header);
/* Fill in what the program headers of `object->fd` tell. False if it cannot be loaded code. */
bool elf_file_describe(struct object *object);
