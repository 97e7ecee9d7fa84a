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

/* The section called @name as it is stored; empty if there is none. */
struct cursor dwarf_sections_bytes(Elf *elf, const char *name);
/* Append its contents, if any, to @out. False for damage. */
bool dwarf_sections_unpack(Elf *elf, const char *name, struct buffer *out);

struct section_place {
	const char *name;
	uint64_t offset, size;
};

enum {
	ELF_HEAD_SIZE = 1024 /* enough for ten DWARF sections */
};

/* libdw reads only ELF files. This makes one of the memory from @head onwards. */
void dwarf_sections_write_head(uint8_t *head, const struct section_place *places, size_t count);

/*
 * @elf must outlive @sections, which need dwarf_sections_deinit() also after a failure. NULL gives
 * DWARF with nothing in it.
 */
MUST_CHECK struct error *dwarf_sections_init(struct dwarf_sections *sections, Elf *elf);
void dwarf_sections_deinit(struct dwarf_sections *sections);
