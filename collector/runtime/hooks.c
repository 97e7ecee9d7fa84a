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
#include <unistd.h>

#include "collector/runtime/trace/hooks.h"
#include "collector/runtime/trace/symbols.h"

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

/* An unbound slot points back into its own object. A bound one may hold an older version. */
static bool is_ours_to_take(const struct loaded *object, const void *value, enum hook hook)
{
	return symbols_segment_flags(object->info, value) || value == real_functions[hook];
}

static void redirect_slot(const struct loaded *object, const ElfW(Rela) * relocation,
			  const bool *redirects)
{
	const ElfW(Sym) *symbol = &object->symbols[ELF64_R_SYM(relocation->r_info)];
	const unsigned type = ELF64_R_TYPE(relocation->r_info);
	void **slot = (void **)(object->info->dlpi_addr + relocation->r_offset);

	if ((type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT) ||
	    symbol->st_shndx != SHN_UNDEF)
		return;
	for (enum hook hook = 0; hook < HOOK_COUNT; hook++) {
		if (!redirects[hook] ||
		    strcmp(object->names + symbol->st_name, hooks[hook].name) != 0)
			continue;
		/* A second try, for a slot that another thread's first call has just bound. */
		for (int tries = 0; tries < 2; tries++) {
			const void *value = *slot;

			if (!is_ours_to_take(object, value, hook) ||
			    trace_swap_word(object, slot, value, hooks[hook].ours))
				break;
		}
	}
}

static bool redirect_object(const struct loaded *object, void *redirects)
{
	for (size_t table = 0; table < 2; table++)
		for (size_t i = 0; i < object->relocations[table].count; i++)
			redirect_slot(object, &object->relocations[table].items[i], redirects);
	return false;
}

void hooks_redirect_loaded_objects(void)
{
	bool redirects[HOOK_COUNT];

	for (enum hook hook = 0; hook < HOOK_COUNT; hook++)
		redirects[hook] = dlsym(RTLD_DEFAULT, hooks[hook].name) == hooks_real(hook);
	symbols_for_each_object(redirect_object, redirects);
}
