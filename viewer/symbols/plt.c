#include "config.h"

#include "viewer/symbols/plt.h"

#include "viewer/symbols/segments.h"

#define ENDBR64 "\xf3\x0f\x1e\xfa"
#define MOVE_NUMBER_TO_R11 "\x41\xbb"
#define LOAD_R11 "\x4c\x8b\x1d" /* for a retpoline */
#define BND "\xf2"
#define JUMP_INDIRECT "\xff\x25"
#define JUMP "\xe9"

enum {
	SHORT_STUB = 8,
	LONG_STUB = 16,
};

void plt_deinit(struct plt *plt)
{
	vector_deinit(&plt->targets);
	map_deinit(&plt->by_slot);
}

void plt_add_relocations(struct plt *plt, Elf_Data *relocations, const struct symbol_table *table)
{
	GElf_Rela relocation;
	GElf_Sym symbol;

	for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
		const uint64_t type = GELF_R_TYPE(relocation.r_info);
		struct plt_target target = { 0 };

		if (type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT)
			target.name = symtab_get(table, GELF_R_SYM(relocation.r_info), &symbol);
		else if (type == R_X86_64_IRELATIVE)
			target.resolver = relocation.r_addend;
		if ((!target.name && !target.resolver) || relocation.r_offset == MAP_NO_KEY)
			continue;
		map_insert(&plt->by_slot, relocation.r_offset)->value = plt->targets.count;
		vector_push(&plt->targets, target);
	}
}

static bool skip(struct cursor *code, const char *bytes)
{
	const size_t size = strlen(bytes);

	return cursor_left(code) >= size && memcmp(code->next, bytes, size) == 0 &&
	       cursor_bytes(code, size);
}

/* Reads a displacement that ends an instruction. The code at @address started at @first. */
static uint64_t read_relative(struct cursor *code, const uint8_t *first, uint64_t address)
{
	const int32_t displacement = (int32_t)cursor_u32(code);

	return code->failed ? 0 : address + (code->next - first) + displacement;
}

static const struct plt_target *target_of_stub(const struct plt *plt, Elf *elf, uint64_t address)
{
	struct cursor code = segments_bytes_at(elf, address);
	const uint8_t *first = code.next;

	skip(&code, ENDBR64);
	if (skip(&code, MOVE_NUMBER_TO_R11))
		cursor_u32(&code);
	skip(&code, BND);
	if (!skip(&code, JUMP_INDIRECT) && !skip(&code, LOAD_R11))
		return NULL;
	const struct map_entry *slot =
		map_find(&plt->by_slot, read_relative(&code, first, address));
	return slot ? &plt->targets.items[slot->value] : NULL;
}

bool plt_find_stub(const struct plt *plt, Elf *elf, uint64_t address, uint64_t lowest,
		   struct plt_stub *ret)
{
	for (uint64_t back = 0; back < LONG_STUB; back += SHORT_STUB) {
		const uint64_t start = address - address % SHORT_STUB - back;
		const struct plt_target *target =
			start >= lowest ? target_of_stub(plt, elf, start) : NULL;

		if (!target)
			continue;
		const bool is_short = target_of_stub(plt, elf, start + SHORT_STUB);
		*ret = (struct plt_stub){ start, is_short ? SHORT_STUB : LONG_STUB, *target };
		return true;
	}
	return false;
}

uint64_t plt_direct_jump(Elf *elf, uint64_t address)
{
	struct cursor code = segments_bytes_at(elf, address);
	const uint8_t *first = code.next;

	skip(&code, ENDBR64);
	return skip(&code, JUMP) ? read_relative(&code, first, address) : 0;
}
