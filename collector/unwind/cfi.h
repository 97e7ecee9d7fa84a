/* The entries of .eh_frame and .debug_frame. Safe in a signal handler and on damaged input. */
#pragma once

#include "collector/unwind/dwarf_reader.h"

struct cfi_section {
	const uint8_t *data;
	size_t size;
	uint64_t address; /* of data[0], in the terms that pcs are given in */
	bool is_debug_frame;
};

/* A function's entry, with what its common entry adds. */
struct cfi_fde {
	uint64_t start, end;
	size_t position; /* in the section */
	struct dwarf_reader initial_instructions, instructions;
	uint64_t code_alignment, data_alignment, return_register;
	uint8_t pointer_encoding;
	bool has_augmentation_data, is_signal_frame;
};

/* As in .eh_frame_hdr. */
struct cfi_index_entry {
	int32_t start, fde;
};

/* Entries in the order of their starts. A start is relative to `base`, an FDE to `fde_base`. */
struct cfi_index {
	const struct cfi_index_entry *entries;
	size_t count;
	uint64_t base, fde_base;
};

/* False if the header is damaged. If it has no usable table, the index is empty. */
bool cfi_parse_header(const struct cfi_section *header, uint64_t *ret_eh_frame,
		      struct cfi_index *ret);
/* How many entries start at or before @pc. The last of them is the one that may cover it. */
size_t cfi_index_rank(const struct cfi_index *index, uint64_t pc);
bool cfi_index_fde(const struct cfi_index *index, size_t entry, const struct cfi_section *section,
		   struct cfi_fde *ret);
/* The first sound FDE at or after *@position, which moves past it. */
bool cfi_next_fde(const struct cfi_section *section, size_t *position, struct cfi_fde *ret);
