#include "config.h"

#include "collector/runtime/hooks.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "collector/runtime/kernel.h"

#define PAGE_MASK (~(uintptr_t)4095)
#define HOOK_ROW(name) { #name, (void *)(name) },

static const struct {
	const char *name;
	void *ours;
} hooks[HOOK_COUNT] = { HOOKED_FUNCTIONS(HOOK_ROW) };

static void *_Atomic real_functions[HOOK_COUNT];

/* The constructors of other libraries may call a hook before ours has run. */
void *hooks_real(enum hook hook)
{
	if (!real_functions[hook])
		real_functions[hook] = dlsym(RTLD_NEXT, hooks[hook].name);
	return real_functions[hook];
}

void hooks_resolve(void)
{
	for (enum hook hook = 0; hook < HOOK_COUNT; hook++)
		hooks_real(hook);
}

void hooks_divert(const void *real, void *wrapper)
{
	for (enum hook hook = 0; hook < HOOK_COUNT; hook++)
		if (real && real_functions[hook] == real)
			real_functions[hook] = wrapper;
}

struct loaded_object {
	const struct dl_phdr_info *info;
	const bool *redirects; /* by hook */
	uintptr_t relro_start, relro_end;
	uintptr_t dynamic[DT_JMPREL + 1];
};

/* The loader has relocated these entries, except in a read-only dynamic section. */
static const void *table_of(const struct loaded_object *object, int tag)
{
	const uintptr_t value = object->dynamic[tag], base = object->info->dlpi_addr;

	return (const void *)(value < base ? value + base : value);
}

static void write_slot(const struct loaded_object *object, void **slot, void *value)
{
	const uintptr_t page = (uintptr_t)slot & PAGE_MASK;
	const bool is_sealed = page >= object->relro_start && page < object->relro_end;

	if (is_sealed && KERNEL(mprotect, page, 1, PROT_READ | PROT_WRITE))
		return;
	__atomic_store_n(slot, value, __ATOMIC_RELEASE);
	if (is_sealed)
		KERNEL(mprotect, page, 1, PROT_READ);
}

/* An unbound slot points back into its own object. A bound one may hold an older version. */
static bool is_ours_to_take(const struct loaded_object *object, const void *value, enum hook hook)
{
	const struct dl_phdr_info *info = object->info;

	for (size_t i = 0; i < info->dlpi_phnum; i++)
		if (info->dlpi_phdr[i].p_type == PT_LOAD &&
		    (uintptr_t)value - info->dlpi_addr - info->dlpi_phdr[i].p_vaddr <
			    info->dlpi_phdr[i].p_memsz)
			return true;
	return value == real_functions[hook];
}

static void redirect_table(const struct loaded_object *object, int table_tag, int size_tag)
{
	const ElfW(Rela) *table = table_of(object, table_tag);
	const ElfW(Sym) *symbols = table_of(object, DT_SYMTAB);
	const char *names = table_of(object, DT_STRTAB);

	for (size_t i = 0; i < object->dynamic[size_tag] / sizeof(*table); i++) {
		const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(table[i].r_info)];
		const unsigned type = ELF64_R_TYPE(table[i].r_info);
		void **slot = (void **)(object->info->dlpi_addr + table[i].r_offset);

		if ((type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT) ||
		    symbol->st_shndx != SHN_UNDEF)
			continue;
		for (enum hook hook = 0; hook < HOOK_COUNT; hook++)
			if (object->redirects[hook] &&
			    !strcmp(names + symbol->st_name, hooks[hook].name) &&
			    is_ours_to_take(object, *slot, hook))
				write_slot(object, slot, hooks[hook].ours);
	}
}

static int redirect_object(struct dl_phdr_info *info, size_t size, void *redirects)
{
	struct loaded_object object = { .info = info, .redirects = redirects };

	(void)size;
	for (size_t i = 0; i < info->dlpi_phnum; i++) {
		const ElfW(Phdr) *header = &info->dlpi_phdr[i];
		const uintptr_t start = info->dlpi_addr + header->p_vaddr;

		if (header->p_type == PT_GNU_RELRO) {
			object.relro_start = start & PAGE_MASK;
			object.relro_end = (start + header->p_memsz) & PAGE_MASK;
		}
		if (header->p_type != PT_DYNAMIC)
			continue;
		for (const ElfW(Dyn) *entry = (const void *)start; entry->d_tag; entry++)
			if (entry->d_tag > 0 && entry->d_tag <= DT_JMPREL)
				object.dynamic[entry->d_tag] = entry->d_un.d_val;
	}
	redirect_table(&object, DT_JMPREL, DT_PLTRELSZ);
	redirect_table(&object, DT_RELA, DT_RELASZ);
	return 0;
}

void hooks_redirect_loaded_objects(void)
{
	bool redirects[HOOK_COUNT];

	for (enum hook hook = 0; hook < HOOK_COUNT; hook++)
		redirects[hook] = dlsym(RTLD_DEFAULT, hooks[hook].name) == hooks_real(hook);
	dl_iterate_phdr(redirect_object, redirects);
}
