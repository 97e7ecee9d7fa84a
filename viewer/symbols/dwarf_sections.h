/*
 * Opens an ELF file's DWARF. Compressed sections are unpacked here, because libelf may not know
 * zstd, and libdw drops a damaged section in silence and unpacks large ones that we never read.
 */
#pragma once

#include <elfutils/libdw.h>

#include "collector/base/buffer.h"
#include "collector/base/cursor.h"
#include "collector/base/error.h"

struct dwarf_sections {
	Dwarf *dwarf;
	Elf *unpacked; /* a file in `memory`; NULL if nothing was compressed */
	struct buffer memory;
};

/* dwz moves what files have in common to a shared one, which they name and identify. */
struct shared_link {
	const char *path;
	struct cursor id; /* a build ID or, in DWARF 5's form, the checksum in both files' links */
	bool is_target;	  /* DWARF 5 marks the shared file itself so */
};

/* The path is NULL if @elf has no such link. */
struct shared_link dwarf_sections_link(Elf *elf);

/* @elf must outlive @sections, which need dwarf_sections_deinit() also after a failure. */
MUST_CHECK struct error *dwarf_sections_init(struct dwarf_sections *sections, Elf *elf);
void dwarf_sections_deinit(struct dwarf_sections *sections);
